package report

import (
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/redhanded-project/redhanded/internal/inert"
)

// A column describes one column of a grid.
type column struct {
	title string
	right bool
	// least is how far the column may shrink on a full page. 0 means not at all.
	least int
}

// An entry is the text at one place of a grid.
type entry struct {
	text string
	tone tone
	// lines is how many lines the text may take in the last column. 0 means one.
	lines int
}

// A grid is a table without rules, whose rows may be mixed with lines of prose.
type grid struct {
	columns []column
	rows    []row
}

// A row has either entries, or a span that runs across the page.
type row struct {
	entries []entry
	span    entry
	lead    string
}

func (g *grid) add(entries ...entry) { g.rows = append(g.rows, row{entries: entries}) }

func (g *grid) addTexts(texts ...string) {
	entries := make([]entry, len(texts))
	for i, text := range texts {
		entries[i].text = text
	}
	g.add(entries...)
}

// addLabel names the rows that follow, unless text is empty.
func (g *grid) addLabel(text string) {
	if text != "" {
		g.rows = append(g.rows, row{span: entry{text: text, tone: strong}})
	}
}

// addNote comments on the rows before it.
func (g *grid) addNote(text string) {
	g.rows = append(g.rows, row{span: entry{text: text}, lead: "  "})
}

func (p *page) grid(g *grid) {
	widths, gap := g.measure(p.width)
	titles := make([]entry, len(g.columns))
	for i, c := range g.columns {
		titles[i] = entry{text: c.title, tone: faint}
	}
	p.gridRow(g.columns, titles, widths, gap)
	for _, r := range g.rows {
		if r.entries == nil {
			p.prose(r.span.tone, r.lead, r.span.text)
		} else {
			p.gridRow(g.columns, r.entries, widths, gap)
		}
	}
}

// measure shrinks the columns that allow it, last first, and then the gaps.
// Figures are never cut, so a narrow page may still overflow.
func (g *grid) measure(room int) (widths []int, gap int) {
	widths = make([]int, len(g.columns))
	for i, c := range g.columns {
		widths[i] = lipgloss.Width(c.title)
	}
	for _, r := range g.rows {
		for i, e := range r.entries {
			widths[i] = max(widths[i], lipgloss.Width(inert.Line(e.text, room)))
		}
	}
	excess := 2*(len(widths)-1) - room
	for _, width := range widths {
		excess += width
	}
	shrink := func(floor func(column) int) {
		for i := len(widths) - 1; i >= 0; i-- {
			if c := g.columns[i]; c.least > 0 {
				cut := max(0, min(excess, widths[i]-floor(c)))
				widths[i], excess = widths[i]-cut, excess-cut
			}
		}
	}
	shrink(func(c column) int { return c.least })
	if excess <= 0 {
		return widths, 2
	}
	excess -= len(widths) - 1
	shrink(func(c column) int { return c.least / 3 })
	return widths, 1
}

func (p *page) gridRow(columns []column, entries []entry, widths []int, gap int) {
	var line strings.Builder
	indent := 0
	for i, e := range entries {
		if e.lines > 1 {
			p.wrappedEntry(line.String(), indent, e, widths[i])
			return
		}
		text := fit(e.text, widths[i])
		padding := strings.Repeat(" ", max(0, widths[i]-lipgloss.Width(text)))
		if columns[i].right {
			line.WriteString(padding + p.paint(e.tone, text))
		} else {
			line.WriteString(p.paint(e.tone, text) + padding)
		}
		line.WriteString(strings.Repeat(" ", gap))
		indent += widths[i] + gap
	}
	p.emit(line.String())
}

func (p *page) wrappedEntry(start string, indent int, e entry, width int) {
	lines := wrap(inert.Line(e.text, (e.lines+1)*width), width)
	if len(lines) > e.lines {
		lines = append(lines[:e.lines-1], fit(strings.Join(lines[e.lines-1:], " "), width))
	}
	for _, line := range lines {
		p.emit(start + p.paint(e.tone, line))
		start = strings.Repeat(" ", indent)
	}
}
