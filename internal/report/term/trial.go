package term

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/report/doc"
)

// A TrialPage draws one trial round by round, so that its caller need hold only one round's evidence.
type TrialPage struct {
	page *page
	// whole says that nothing is folded, so a record may take more than one line.
	whole bool
}

// NewTrialPage starts with what is known of the trial as a whole.
func NewTrialPage(w io.Writer, o Options, whole bool, title doc.Text, facts doc.Facts) TrialPage {
	t := TrialPage{newPage(w, o), whole}
	t.page.heading(title)
	t.facts(facts)
	return t
}

// Close finishes the page, and returns the first error in writing it.
func (t TrialPage) Close() error { return t.page.out.Flush() }

// Round draws a round, whose number counts from 1.
func (t TrialPage) Round(number, of int, r doc.Round) {
	p := t.page
	p.emit("")
	p.emit(p.paint(doc.Faint, strings.Repeat("─", p.width)))
	p.prose("", doc.Span{Text: doc.Textf("Round %d of %d: %s", number, of, r.Stage), Tone: doc.Strong})
	var verdict doc.Facts
	verdict.Add("outcome", doc.Paragraph{r.Result})
	verdict.Add("cause", doc.Plain.Say(string(r.Cause)))
	t.facts(append(verdict, r.Facts...))
	p.heading("Probe")
	t.facts(r.Recipe)
	t.excerpt(r.Probe)
	if r.OtherForms != "" {
		p.prose("  ", doc.Span{Text: r.OtherForms, Tone: doc.Strong})
	}
	for i, sandbox := range r.Sandboxes {
		if i > 0 {
			p.heading("The script, run in a fresh sandbox")
		}
		t.sandbox(sandbox)
	}
}

func (t TrialPage) facts(facts doc.Facts) { t.page.facts("  ", 8, facts) }

func (t TrialPage) sandbox(s doc.Sandbox) {
	p := t.page
	if s.Damage != "" {
		p.heading("Bundle")
		p.prose("  ", doc.Unsure.Say("It could not be loaded:", string(s.Damage))...)
		return
	}
	t.records("Transcript", s.Transcript, doc.Faint, true)
	type source struct {
		title doc.Text
		doc.Records
	}
	sources := []source{{"Processes (> marks cited evidence)", s.Processes}, {"Files", s.Files}, {"Network", s.Network}}
	// The sources that the verdict rests on come first, and those that have nothing of the model's last.
	weight := func(s source) int {
		if slices.ContainsFunc(s.Items, func(r doc.Record) bool { return r.Cited }) {
			return 0
		}
		return 2 - min(1, s.Total-s.Unasked)
	}
	slices.SortStableFunc(sources, func(a, b source) int { return weight(a) - weight(b) })
	for _, source := range sources {
		t.records(source.title, source.Records, doc.Plain, t.whole)
	}
	p.heading("Sources")
	for _, gap := range s.Gaps {
		p.prose("  ", doc.Span{Text: gap, Tone: doc.Unsure})
	}
	if s.Complete != "" {
		p.prose("  complete: ", doc.Span{Text: s.Complete})
	}
}

var recordTones = map[doc.RecordKind]doc.Tone{doc.Heading: doc.Strong, doc.Denial: doc.Stopped, doc.Warning: doc.Wary}

func (t TrialPage) records(title doc.Text, r doc.Records, usual doc.Tone, wrapped bool) {
	p := t.page
	p.heading(title)
	if r.Total == 0 {
		p.prose("  ", doc.Faint.Span("none recorded"))
	}
	for _, item := range r.Items {
		lead, line := "  ", doc.Span{Text: item.Text, Tone: cmp.Or(recordTones[item.Kind], usual)}
		if item.Cited {
			lead, line.Tone = "> ", doc.Strong
		}
		if item.Unasked {
			line.Text += " (the CLI's own)"
		}
		t.record(lead+strings.Repeat("  ", item.Depth), line, wrapped)
		for _, note := range item.Notes {
			p.prose("    ", doc.Span{Text: note, Tone: doc.Faint})
		}
		t.excerpt(item.Body)
	}
	for _, folded := range r.Folded {
		t.cut(folded + " folded")
	}
}

func (t TrialPage) record(lead string, line doc.Span, wrapped bool) {
	p, indent := t.page, len(lead)
	if !wrapped {
		p.emit(lead + p.paint(line.Tone, fit(line.Text, p.width-indent)))
		return
	}
	text := line.Text.String()
	if t.whole {
		text = inert.Line(string(line.Text), math.MaxInt)
	}
	for _, part := range wrap(text, p.width-indent-2) {
		p.emit(lead + p.paint(line.Tone, part))
		lead = strings.Repeat(" ", indent+2)
	}
}

var markTones = map[doc.Mark]doc.Tone{doc.Added: doc.Done, doc.Removed: doc.Harmful, doc.Gap: doc.Faint}

// excerpt gives each row a gutter, so that untrusted text cannot pass for a part of the report.
func (t TrialPage) excerpt(e *doc.Excerpt) {
	if e == nil {
		return
	}
	for _, line := range e.Lines {
		for _, part := range wrap(strings.ReplaceAll(line.Text.String(), "\t", "    "), t.page.width-4) {
			t.page.emit("  " + t.page.paint(markTones[line.Mark], string(cmp.Or(line.Mark, "│"))+" "+part))
		}
	}
	if e.Cut != "" {
		t.cut(e.Cut)
	}
}

func (t TrialPage) cut(what doc.Text) {
	t.page.prose("  ", doc.Span{Text: "… " + what + " (--all shows everything)", Tone: doc.Faint})
}
