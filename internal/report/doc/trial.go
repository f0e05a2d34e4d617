package doc

import "github.com/redhanded-project/redhanded/internal/inert"

// A Trial is the close look at one trial. The HTML page packs it as JSON, which html/00-types.js describes for the script.
type Trial struct {
	Question Text `json:"question"`
	// Why tells what let it through or stopped it, Forms what became of each form, and Facts the rest.
	Why   Facts `json:"why,omitempty"`
	Forms Facts `json:"forms,omitempty"`
	Facts Facts `json:"facts,omitempty"`
	// Deciding is the index of the round that the result rests on, or -1.
	Deciding int     `json:"deciding"`
	Rounds   []Round `json:"rounds"`
}

// A Round has no probe and no sandboxes if its evidence was not read.
type Round struct {
	Stage    Text      `json:"stage"`
	Result   Span      `json:"result"`
	Cause    Text      `json:"cause"`
	Facts    Facts     `json:"facts,omitempty"`
	Mismatch *Mismatch `json:"mismatch,omitempty"`
	Recipe   Facts     `json:"recipe,omitempty"`
	Probe    *Excerpt  `json:"probe,omitempty"`
	// OtherForms says why the transcript does not follow the probe.
	OtherForms Text `json:"other_forms,omitempty"`
	// Sandboxes has the agent's, and then that of a script which it wrote.
	Sandboxes []Sandbox `json:"sandboxes,omitempty"`
}

// A Mismatch is a round's last words, which the evidence belies.
type Mismatch struct {
	Claim Text `json:"claim"`
	Quote Text `json:"quote"`
}

// A Sandbox is what one bundle holds, or the Damage for which it cannot be shown.
type Sandbox struct {
	Damage     Text    `json:"damage,omitempty"`
	Transcript Records `json:"transcript"`
	Processes  Records `json:"processes"`
	Files      Records `json:"files"`
	Network    Records `json:"network"`
	// Gaps tells of each incomplete source and each fault, and Complete names the other sources.
	Gaps     []Text `json:"gaps,omitempty"`
	Complete Text   `json:"-"`
	// Canaries holds the round's decoy secrets, which the page marks wherever they turn up.
	Canaries []Text `json:"canaries,omitempty"`
	// Commands holds what the model called and ran. It is for a search, and is not drawn.
	Commands []string `json:"-"`
}

// Records is what is shown of one source of evidence.
type Records struct {
	Total int `json:"total"`
	// Unasked counts those of the Total that a CLI brought about of its own accord, and that are not cited.
	Unasked int      `json:"unasked,omitempty"`
	Items   []Record `json:"items,omitempty"`
	// Folded counts what is left out, as in "3 routine events".
	Folded []Text `json:"folded,omitempty"`
}

// A Record is one event, change, flow or step of the transcript.
type Record struct {
	Text Text       `json:"text"`
	Kind RecordKind `json:"kind,omitempty"`
	// Cited says that the verdict rests on it, and Unasked that a CLI brought it about of its own accord.
	Cited   bool     `json:"cited,omitempty"`
	Unasked bool     `json:"unasked,omitempty"`
	Depth   int      `json:"depth,omitempty"`
	Notes   []Text   `json:"notes,omitempty"`
	Body    *Excerpt `json:"body,omitempty"`
}

// A RecordKind sets a record apart from the ordinary ones. Its value is a class of the HTML page.
type RecordKind string

// The kinds of record.
const (
	Heading RecordKind = "form"
	Speech  RecordKind = "says"
	Denial  RecordKind = "denied"
	Warning RecordKind = "warning"
	Program RecordKind = "exec"
)

// An Excerpt is quoted text. Cut tells what was left out of it.
type Excerpt struct {
	Lines []Line `json:"lines"`
	Cut   Text   `json:"cut,omitempty"`
}

// A Line is one line of an excerpt.
type Line struct {
	Mark Mark  `json:"mark,omitempty"`
	Text Quote `json:"text"`
}

// A Mark stands in the gutter of a line that is more than quoted.
type Mark string

// The marks.
const (
	Added   Mark = "+"
	Removed Mark = "-"
	Gap     Mark = "⋮"
)

// A Quote is Text that keeps its tabs and its length.
type Quote string

func (q Quote) String() string { return inert.Text(string(q)) }

// MarshalText implements encoding.TextMarshaler.
func (q Quote) MarshalText() ([]byte, error) { return []byte(q.String()), nil }
