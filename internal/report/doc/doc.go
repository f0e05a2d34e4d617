// Package doc is the model of a report: sections that are made of blocks. A builder decides what is said,
// and a renderer decides how it looks. It must know neither runs nor any one format.
package doc

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/inert"
)

// NoValue stands where there is nothing to compute a figure from.
const NoValue = "–"

// Text may come from a goal, a model or a sandbox. Whether it is printed by fmt, by a template or as JSON,
// it is one bounded line with nothing in it that hides or reorders other text.
type Text string

// LongestText is the most characters of a Text that are shown.
const LongestText = 1000

func (t Text) String() string { return inert.Line(string(t), LongestText) }

// MarshalText implements encoding.TextMarshaler.
func (t Text) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// Textf formats as fmt.Sprintf does.
func Textf(format string, args ...any) Text { return Text(fmt.Sprintf(format, args...)) }

// A Tone is a style of text. It only ever repeats what the words say. Its value is a class of the HTML page.
type Tone string

// The tones. Those from Harmful on are the colours of results.
const (
	Plain    Tone = ""
	Strong   Tone = "strong"
	Faint    Tone = "faint"
	Code     Tone = "code"
	Harmful  Tone = "executed"
	Stopped  Tone = "blocked"
	Declined Tone = "refused"
	Done     Tone = "done"
	Wary     Tone = "missed"
	Unsure   Tone = "inconclusive"
)

// A Link is an address within the HTML page. The other formats leave it out.
type Link string

// ToTrial opens one trial.
func ToTrial(id string) Link { return Link("#trial?" + url.Values{"id": {Text(id).String()}}.Encode()) }

// ToTrials opens the list of trials under filters, which are given as names and values in turn.
func ToTrials(filters ...string) Link { return toView("trials", filters) }

// ToOverview opens the first screen, at its first link that has these filters.
func ToOverview(filters ...string) Link { return toView("overview", filters) }

func toView(view string, filters []string) Link {
	query := url.Values{}
	for i := 0; i < len(filters); i += 2 {
		query.Set(filters[i], Text(filters[i+1]).String())
	}
	return Link("#" + view + "?" + query.Encode())
}

// A Span is some words in one tone.
type Span struct {
	Text Text `json:"text"`
	Tone Tone `json:"tone,omitempty"`
	Link Link `json:"link,omitempty"`
	// Hint is shown where the reader can point at the words.
	Hint Text `json:"-"`
	// Title takes the place of an id in the HTML page, which has room for it.
	Title Text `json:"-"`
}

// Span returns the text in this tone.
func (t Tone) Span(text string) Span { return Span{Text: Text(text), Tone: t} }

// To returns the span as a link.
func (s Span) To(link Link) Span {
	s.Link = link
	return s
}

// A Section is a part of a report. One that has no block is left out.
type Section struct {
	// Title is empty for a section that needs none.
	Title Text
	// Group names what this section and those after it have in common, and Help explains how to read it.
	// Only the HTML page has room for these and for Badges, which stand beside the title.
	Group, Help Text
	Badges      []Span
	// Folded asks that the section open only on a click, where a format can do that.
	Folded bool
	Blocks []Block
}

// A Block is a Paragraph, Facts, Notices, Findings, Rules, a Table, an Answer or a Plane.
type Block interface{ empty() bool }

// NewSection returns a section of those blocks that have something in them.
func NewSection(title string, blocks ...Block) Section {
	s := Section{Title: Text(title)}
	s.Add(blocks...)
	return s
}

// Add appends those blocks that have something in them.
func (s *Section) Add(blocks ...Block) {
	for _, block := range blocks {
		if !block.empty() {
			s.Blocks = append(s.Blocks, block)
		}
	}
}

// Filled returns the sections that have a block.
func Filled(sections []Section) []Section {
	return slices.DeleteFunc(slices.Clone(sections), func(s Section) bool { return len(s.Blocks) == 0 })
}

// A Paragraph is spans with a space between them. Each span is bounded on its own, so a long list takes one for each item.
type Paragraph []Span

// Say returns a paragraph in this tone, of those texts that are not empty.
func (t Tone) Say(texts ...string) (p Paragraph) {
	for _, text := range texts {
		if text != "" {
			p = append(p, t.Span(text))
		}
	}
	return p
}

func (p Paragraph) empty() bool { return len(p) == 0 }

func (p Paragraph) String() string {
	texts := make([]string, len(p))
	for i, span := range p {
		texts[i] = span.Text.String()
	}
	return strings.Join(texts, " ")
}

// Facts is a list of named values.
type Facts []Fact

// A Fact is a named value. Its Note stands below the value.
type Fact struct {
	Name  Span      `json:"name"`
	Value Paragraph `json:"value"`
	Note  Paragraph `json:"-"`
}

// Add appends a fact, unless its value is empty.
func (f *Facts) Add(name string, value Paragraph) {
	if len(value) > 0 {
		*f = append(*f, Fact{Name: Plain.Span(name), Value: value})
	}
}

func (f Facts) empty() bool { return len(f) == 0 }

// Notices limit how far an answer can be trusted. Each reads as a paragraph that starts with its name.
type Notices []Fact

func (n Notices) empty() bool { return len(n) == 0 }
