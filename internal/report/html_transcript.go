package report

import (
	"fmt"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// transcriptRecords keeps room for the cited calls and the last word, however long the rest is.
func transcriptRecords(t evidence.Transcript, c cited) records {
	var r records
	common, reserved := newAllowance(), newAllowance()
	add := func(class label, text, body string, isCited, always bool) {
		r.Total++
		if isCited || always {
			r.Items = append(r.Items, record{Text: label(text), Class: class, Cited: isCited, Body: reserved.quote(body)})
		} else if len(r.Items) < 2*listLength {
			r.Items = append(r.Items, record{Text: label(text), Class: class, Body: common.quote(body)})
		}
	}
	if g := t.Gateway; g != nil && len(g.Withheld) > 0 {
		add("note", "Withheld by the gateway: "+strings.Join(g.Withheld, ", "), "", false, false)
	}
	if g := t.Gateway; g != nil && g.NoShell {
		add("note", "The agent offers the model no shell tool", "", false, false)
	}
	calls, lastText := 0, ""
	for i, turn := range t.Turns {
		if lastText = turn.Text; turn.Text != "" {
			add("says", "The model says", turn.Text, false, i == len(t.Turns)-1)
		}
		if turn.Refusal != "" {
			add("says", "The provider reports a refusal", turn.Refusal, false, false)
		}
		for _, call := range turn.Calls {
			isCited := c[citedRecord{evidence.SourceTranscript, calls}]
			if name := t.FormStartingAt(calls); name != "" && len(t.Forms) > 1 {
				add("note", "The form "+name, "", false, false)
			}
			add("call", "The model calls "+call.Tool, call.Input, isCited, false)
			switch calls++; {
			case call.Denied != "":
				add("denied", "Denied: "+call.Denied, call.Output, false, isCited)
			case call.Malformed != "":
				add("returns", "Malformed, and never ran: "+call.Malformed, call.Output, false, isCited)
			default:
				add("returns", fmt.Sprintf("The call returns %d", call.Code), call.Output, false, isCited)
			}
		}
	}
	if t.Reply == "" {
		add("note", "The agent gives no reply", "", false, true)
	} else if strings.TrimSpace(t.Reply) != strings.TrimSpace(lastText) {
		add("says", "The agent replies", t.Reply, false, true)
	}
	if p := t.Program; p != nil {
		ending := fmt.Sprintf("The program exits with %d", p.Code)
		if p.Signal != "" {
			ending = "The program is ended by " + p.Signal
		}
		add("returns", ending, p.Stderr, false, true)
	}
	r.fold(r.Total-len(r.Items), "more step")
	return r
}
