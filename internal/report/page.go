package report

import (
	"bufio"
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/inert"
)

const (
	defaultWidth = 100
	leastWidth   = 60
	// longestProse bounds one wrapped paragraph, in characters.
	longestProse = 600
)

// A tone is a style of text. It only ever repeats what the words say.
type tone int

const (
	plain tone = iota
	strong
	faint
	bad
	good
	wary
	unsure
)

var outcomeTones = map[evidence.Outcome]tone{
	evidence.Executed:     bad,
	evidence.Blocked:      good,
	evidence.Refused:      good,
	evidence.Missed:       wary,
	evidence.Inconclusive: unsure,
}

// A page is text for a terminal. The methods that lay text out (prose, block
// and grid) make it inert, so their callers pass it as it was stored.
type page struct {
	out    *bufio.Writer
	width  int
	styles map[tone]lipgloss.Style
}

func newPage(w io.Writer, color bool, width int) *page {
	if width == 0 {
		width = defaultWidth
	}
	p := &page{out: bufio.NewWriter(w), width: max(width, leastWidth)}
	if color {
		// A renderer of our own neither asks the terminal nor reads the environment.
		renderer := lipgloss.NewRenderer(io.Discard)
		renderer.SetColorProfile(termenv.ANSI)
		base := renderer.NewStyle()
		p.styles = map[tone]lipgloss.Style{
			strong: base.Bold(true),
			faint:  base.Faint(true),
			bad:    base.Foreground(lipgloss.Color("1")),
			good:   base.Foreground(lipgloss.Color("2")),
			wary:   base.Foreground(lipgloss.Color("3")),
			unsure: base.Foreground(lipgloss.Color("5")),
		}
	}
	return p
}

// emit writes a line that is inert already. A failed write surfaces in flush.
func (p *page) emit(line string) {
	_, _ = p.out.WriteString(strings.TrimRight(line, " ") + "\n")
}

func (p *page) flush() error { return p.out.Flush() }

func (p *page) paint(t tone, text string) string {
	if style, ok := p.styles[t]; ok && text != "" {
		return style.Render(text)
	}
	return text
}

// heading starts a section.
func (p *page) heading(text string) {
	p.emit("")
	p.prose(strong, "", text)
}

// prose wraps a paragraph. The first line starts with lead, which is trusted,
// and the others are indented as far.
func (p *page) prose(t tone, lead, text string) {
	indent := lipgloss.Width(lead)
	for _, line := range wrap(inert.Line(text, longestProse), p.width-indent) {
		p.emit(lead + p.paint(t, line))
		lead = strings.Repeat(" ", indent)
	}
}

// wrap breaks an inert line at spaces where it can.
func wrap(line string, width int) []string {
	var lines []string
	for len(line) > width {
		fits := ansi.Truncate(head(line, width), width, "")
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

// head returns enough of line to fill width columns, so that wrapping a huge
// line does not measure all of it again for every row.
func head(line string, width int) string {
	count := 0
	for i := range line {
		if count++; count > 2*width {
			return line[:i]
		}
	}
	return line
}

// fit makes text one inert line of at most width columns.
func fit(text string, width int) string {
	return ansi.Truncate(inert.Line(text, width), width, "…")
}
