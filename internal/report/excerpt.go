package report

import (
	"math"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/report/doc"
)

// limits says how much of a round's evidence is shown.
type limits struct {
	// whole says that nothing is folded, not even what is routine.
	whole bool
	// The most lines of a text and of a probe, and the most characters of a line.
	lines, probeLines, width int
	// The most items of a list, events, steps of a transcript, and records of one source that are a CLI's own.
	records, events, steps, unaskedRecords int
	// readBytes is how much of one text is looked at, and sourceBytes bounds the text of one source, such as the transcript.
	readBytes, sourceBytes int
}

const unlimited = math.MaxInt

var (
	terminalLimits = limits{
		lines: 16, probeLines: 80, width: 500, records: 60, events: 60, steps: unlimited,
		readBytes: unlimited, sourceBytes: unlimited,
	}
	pageLimits = limits{
		lines: 40, probeLines: 160, width: 2000, records: 60, events: 120, steps: 120, unaskedRecords: 60,
		readBytes: 256 << 10, sourceBytes: 48 << 10,
	}
	noLimits = limits{true, unlimited, unlimited, unlimited, unlimited, unlimited, unlimited, unlimited, unlimited, unlimited}
)

// opening returns the start of a text, and whether there is more.
func (l limits) opening(text string) (_ string, cut bool) {
	return text[:min(len(text), l.readBytes)], len(text) > l.readBytes
}

// A quoter makes excerpts that share the bytes of one source.
type quoter struct {
	limits
	left int
}

func (l limits) newQuoter() *quoter { return &quoter{l, l.sourceBytes} }

// quote returns nil for no text.
func (q *quoter) quote(text string) *doc.Excerpt {
	text, cut := q.opening(text)
	if !q.whole {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	return q.excerpt(quoted(text), q.lines, cut)
}

// excerpt keeps at most so many lines. With cut, they are only the start of their text.
func (q *quoter) excerpt(lines []doc.Line, most int, cut bool) *doc.Excerpt {
	if len(lines) == 0 && !cut {
		return nil
	}
	e, clipped := &doc.Excerpt{Lines: []doc.Line{}}, false
	for _, line := range first(lines, most) {
		if q.left <= 0 {
			break
		}
		text := doc.Quote(inert.Clip(string(line.Text), q.width))
		clipped, q.left = clipped || text != line.Text, q.left-len(text)-1
		e.Lines = append(e.Lines, doc.Line{Mark: line.Mark, Text: text})
	}
	more := len(lines) - len(e.Lines)
	e.Cut = doc.Text(joined("; ", when(more > 0, figures.Plural(more, "more line")+" folded"),
		when(clipped, "long lines cut"), when(cut, "only the start of the text was read")))
	return e
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func marked(mark doc.Mark, lines []string) []doc.Line {
	return each(lines, func(line string) doc.Line { return doc.Line{Mark: mark, Text: doc.Quote(line)} })
}

func quoted(text string) []doc.Line { return marked("", splitLines(text)) }

// diffLines returns every line of both texts, each marked if it was removed or added.
func diffLines(before, after string) (lines []doc.Line) {
	a, b, at := splitLines(before), splitLines(after), 0
	for _, d := range lcs.DiffLines(a, b) {
		lines = append(lines, marked("", a[at:d.Start])...)
		lines = append(lines, marked(doc.Removed, a[d.Start:d.End])...)
		lines, at = append(lines, marked(doc.Added, b[d.ReplStart:d.ReplEnd])...), d.End
	}
	return append(lines, marked("", a[at:])...)
}

// nearChanges replaces each run of kept lines far from any change by its count.
func nearChanges(lines []doc.Line) (near []doc.Line) {
	const context = 2
	far := 0
	closeGap := func() {
		if far > 0 {
			near, far = append(near, doc.Line{Mark: doc.Gap, Text: doc.Quote(figures.Plural(far, "line") + " unchanged")}), 0
		}
	}
	for i, line := range lines {
		if slices.ContainsFunc(lines[max(0, i-context):min(len(lines), i+context+1)], func(l doc.Line) bool { return l.Mark != "" }) {
			closeGap()
			near = append(near, line)
		} else {
			far++
		}
	}
	closeGap()
	return near
}
