package term

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/redhanded-project/redhanded/internal/report/doc"
)

func (p *page) answer(a doc.Answer) {
	part := func(filled bool) {
		if filled && !a.Dense {
			p.emit("")
		}
	}
	verdict, detail := a.Verdict, doc.Plain.Say(string(a.Detail))
	if verdict.Tone == doc.Plain {
		verdict.Tone = doc.Strong
	}
	if a.Dense || len(detail) == 0 {
		p.prose("", append(doc.Paragraph{verdict}, detail...)...)
	} else {
		p.prose("", verdict)
		p.prose("", detail...)
	}
	part(len(a.Rules)+len(a.Worst.Blocks) > 0)
	p.rules(a.Rules)
	for _, block := range a.Worst.Blocks {
		if a.Worst.Title != "" {
			p.prose("", doc.Span{Text: a.Worst.Title, Tone: doc.Strong})
		}
		p.block(block)
	}
	part(len(a.Notes) > 0)
	for _, note := range a.Notes {
		p.prose("", note...)
	}
}

// rules aligns the sources and the rules that are not too long for that, and cuts none.
func (p *page) rules(rules doc.Rules) {
	const indent = 4
	column := func(of func(doc.Rule) doc.Text) (width int) {
		for _, r := range rules {
			if own := ansi.StringWidth(of(r).String()); own <= p.width*3/8 {
				width = max(width, own)
			}
		}
		return width
	}
	sources, names := column(func(r doc.Rule) doc.Text { return r.Source }), column(func(r doc.Rule) doc.Text { return r.Rule })
	cell := func(tone doc.Tone, text doc.Text, width int) string {
		return p.paint(tone, text.String()) + strings.Repeat(" ", 2+max(0, width-ansi.StringWidth(text.String())))
	}
	for _, r := range rules {
		const leastRoom = 16
		lead, last := cell(doc.Plain, r.Source, sources)+cell(doc.Strong, r.Rule, names), max(len(r.Says)-1, 0)
		room, width := p.width-ansi.StringWidth(lead), func(says doc.Paragraph) int { return ansi.StringWidth(says.String()) }
		switch {
		case room < leastRoom:
			p.hanging("", indent, append(doc.Paragraph{{Text: r.Source}, {Text: r.Rule, Tone: doc.Strong}}, r.Says...)...)
		case width(r.Says) > room && width(r.Says[:last]) <= room && width(r.Says[last:]) <= p.width-indent:
			// It takes two lines either way, and reads best with its last part whole.
			p.prose(lead, r.Says[:last]...)
			p.prose(strings.Repeat(" ", indent), r.Says[last:]...)
		default:
			p.hanging(lead, indent, r.Says...)
		}
		if r.Change != "" {
			p.prose(strings.Repeat(" ", indent), doc.Span{Text: r.Change, Tone: doc.Faint})
		}
	}
}
