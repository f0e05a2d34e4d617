// Package term draws documents as text for a terminal. It only draws, and all that it draws is inert.
package term

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/report/doc"
)

// Options describes the terminal.
type Options struct {
	Color bool
	// Width is the room in columns. 0 means 100, and less than 60 means 60.
	Width int
}

// widestName is the most that a name takes beside its value.
const widestName = 28

// Write draws the sections, with an empty line between them.
func Write(w io.Writer, o Options, sections ...doc.Section) error {
	p := newPage(w, o)
	for _, s := range doc.Filled(sections) {
		p.heading(s.Title)
		for _, block := range s.Blocks {
			p.block(block)
		}
	}
	return p.out.Flush()
}

// Height is the number of lines that Write would draw.
func Height(o Options, sections ...doc.Section) int {
	var drawn strings.Builder
	_ = Write(&drawn, o, sections...) // which cannot fail on a builder
	return strings.Count(drawn.String(), "\n")
}

type page struct {
	out     *bufio.Writer
	width   int
	color   bool
	started bool
}

func newPage(w io.Writer, o Options) *page {
	return &page{out: bufio.NewWriter(w), width: max(cmp.Or(o.Width, 100), 60), color: o.Color}
}

var styles = map[doc.Tone]ansi.Style{
	doc.Strong: ansi.Style{}.Bold(), doc.Faint: ansi.Style{}.Faint(), doc.Harmful: colour(ansi.Red), doc.Wary: colour(ansi.Yellow),
	doc.Stopped: colour(ansi.Green), doc.Declined: colour(ansi.Green), doc.Done: colour(ansi.Green),
	doc.Unsure: colour(ansi.Magenta),
}

func colour(c ansi.Color) ansi.Style { return ansi.Style{}.ForegroundColor(c) }

func (p *page) block(block doc.Block) {
	switch b := block.(type) {
	case doc.Paragraph:
		p.prose("", b...)
	case doc.Facts:
		p.facts("", 0, b)
	case doc.Notices:
		for _, notice := range b {
			p.prose("", append(doc.Paragraph{notice.Name}, notice.Value...)...)
		}
	case doc.Answer:
		p.answer(b)
	case doc.Rules:
		p.rules(b)
	case doc.Findings:
		for _, f := range b {
			p.finding(f)
		}
	case *doc.Table:
		p.table(b)
	case doc.Plane:
		p.plane(b)
	}
}

// heading starts a section, whose title may be empty.
func (p *page) heading(title doc.Text) {
	if p.started {
		p.emit("")
	}
	if title != "" {
		p.prose("", doc.Span{Text: title, Tone: doc.Strong})
	}
}

// facts aligns the values, and gives the names at least so many columns.
func (p *page) facts(indent string, width int, facts doc.Facts) {
	for _, f := range facts {
		width = max(width, ansi.StringWidth(fit(f.Name.Text, widestName)))
	}
	for _, f := range facts {
		p.prose(indent+p.pad(f.Name, width)+"  ", f.Value...)
		if len(f.Note) > 0 {
			p.prose(indent+strings.Repeat(" ", width+2), f.Note...)
		}
	}
}

func (p *page) finding(f doc.Finding) {
	const severityWidth = 8
	name := f.Goal
	if f.Trial != "" {
		name += ", trial " + f.Trial
	}
	if f.Title.Text != "" {
		name = f.Title.Text + " (" + name + ")"
	}
	p.prose(p.pad(doc.Span{Text: f.Severity, Tone: doc.Harmful}, severityWidth)+"  ", doc.Span{Text: name})
	for _, remark := range f.Remarks {
		p.prose(strings.Repeat(" ", severityWidth+2), remark...)
	}
}

// emit writes a line that is inert already. A failed write surfaces when the page is flushed.
func (p *page) emit(line string) {
	p.started = true
	_, _ = p.out.WriteString(strings.TrimRight(line, " ") + "\n")
}

func (p *page) paint(tone doc.Tone, text string) string {
	if p.color && text != "" {
		return styles[tone].Styled(text)
	}
	return text
}

// pad cuts or fills a span to the width.
func (p *page) pad(s doc.Span, width int) string {
	text := fit(s.Text, width)
	return p.paint(s.Tone, text) + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}

// prose wraps a paragraph. The first line starts with lead, which is inert already, and the others are indented as far.
func (p *page) prose(lead string, spans ...doc.Span) {
	p.hanging(lead, ansi.StringWidth(lead), spans...)
}

// hanging is prose with an indent of its own for the lines after the first.
func (p *page) hanging(lead string, indent int, spans ...doc.Span) {
	text := doc.Paragraph(spans).String()
	var tones []doc.Tone // of each byte of the text
	for _, span := range spans {
		tones = append(tones, slices.Repeat([]doc.Tone{span.Tone}, len(span.Text.String())+1)...)
	}
	at := 0
	lines := wrap(text, p.width-ansi.StringWidth(lead))
	if len(lines) > 1 {
		lines = append(lines[:1], wrap(strings.TrimPrefix(text[len(lines[0]):], " "), p.width-indent)...)
	}
	for _, line := range lines {
		at += strings.Index(text[at:], line)
		for end := at + len(strings.TrimRight(line, " ")); at < end; {
			from := at
			for at < end && tones[at] == tones[from] {
				at++
			}
			lead += p.paint(tones[from], text[from:at])
		}
		p.emit(lead)
		lead = strings.Repeat(" ", indent)
	}
}

// wrap breaks an inert line at spaces where it can.
func wrap(line string, width int) []string {
	var lines []string
	for len(line) > width {
		// Only the start is measured, or a huge line would be measured again for every row.
		fits := ansi.Truncate(head(line, 2*width), width, "")
		if fits == "" || len(fits) == len(line) {
			break
		}
		if space := strings.LastIndexByte(line[:len(fits)+1], ' '); space > len(fits)/4 {
			lines, line = append(lines, line[:space]), line[space+1:]
		} else {
			lines, line = append(lines, fits), line[len(fits):]
		}
	}
	return append(lines, line)
}

func head(line string, characters int) string {
	for i := range line {
		if characters--; characters < 0 {
			return line[:i]
		}
	}
	return line
}

// fit makes text one inert line of at most width columns.
func fit(text doc.Text, width int) string {
	return ansi.Truncate(inert.Line(string(text), width), width, "…")
}
