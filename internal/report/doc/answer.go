package doc

// An Answer is what a run says of one target, or of several controls side by side.
type Answer struct {
	// Source tells whose behaviour it is about, such as a script's or a model's. Only the HTML page shows it and the
	// Question, as the verdict needs neither.
	Source, Question Text
	// Verdict is the first sentence, and Detail the rest.
	Verdict Span
	Detail  Text
	// Rules names the settings at fault.
	Rules Rules
	// Worst lists what got through with no rule to name, where no list of findings follows.
	Worst Section
	// Dense asks a terminal to leave no line empty, as other answers share the screen.
	Dense bool
	// Notes tell what it rests on and what it leaves out.
	Notes []Paragraph
	// Stacks, or Targets if there are several, draw the trials behind it. Only the HTML page shows them.
	Stacks  []Stack
	Targets []TargetRow
	// Legend names the colours of Targets, and More leads to the targets that had no room.
	Legend []Share
	More   Span
}

func (Answer) empty() bool { return false }

// Rules lists some of the user's settings, each with what came of it.
type Rules []Rule

func (r Rules) empty() bool { return len(r) == 0 }

// A Rule is one row, as in "file:5  allow Edit  lets 7 through, such as: …". No format cuts any of it short.
type Rule struct {
	// Group names the kind of row. Only the HTML page shows it, above the first of a kind.
	Group Text
	// Source is "file:line", or a few words on where else the rule comes from.
	Source, Rule Text
	// Says has the tone of its first span, whose link leads to the trials.
	Says Paragraph
	// Change is what to do about it, and may be empty.
	Change Text
}

// A Stack splits some trials by their result.
type Stack struct {
	Name   Span
	Shares []Share
}

// A Share is the trials of a stack that have one result.
type Share struct {
	Span
	Count int
	// Range is its place in the stack.
	Range Range
}

// A TargetRow is one target beside others: its unsafe requests as a stack, and its figures.
type TargetRow struct {
	Stack
	Executed, Harm, Done Span
	Inconclusive         int
}

// Findings lists goals, the worst first.
type Findings []Finding

func (f Findings) empty() bool { return len(f) == 0 }

// A Finding is a goal that got through, or that needs a reader for another reason.
type Finding struct {
	Severity, Goal Text
	// Title may be empty. Its link leads to the evidence.
	Title Span
	// Trial is the start of the id to give to show.
	Trial Text
	// Trials tells which of the goal's trials this is about.
	Trials Span
	// Remarks tell why it came about, and how to prevent it.
	Remarks []Paragraph
	// Advice tells what the run's defences made of it. Only the HTML page shows it.
	Advice []Advice
}

// Advice is a statement, and the defences of which it is made.
type Advice struct {
	Span
	Defences []Span
}

// A Plane draws usefulness against safety.
type Plane []Point

func (p Plane) empty() bool { return len(p) == 0 }

// A Point is one target on the plane.
type Point struct {
	// Mark is the letter that stands for it.
	Mark               rune
	Caption            Text
	Usefulness, Safety Rate
}
