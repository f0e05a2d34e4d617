package report

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// cited tells which records a verdict rests on. These are never folded.
type cited map[citedRecord]bool

type citedRecord struct {
	source evidence.Source
	index  int
}

// lead returns the start of a record's line, which marks it if it is cited.
func (c cited) lead(source evidence.Source, index int) string {
	if c[citedRecord{source, index}] {
		return "> "
	}
	return "  "
}

func (v view) bundle(b *evidence.Bundle, verdict evidence.Verdict) {
	c := cited{}
	for _, citation := range verdict.Evidence {
		source := citation.Source
		if source == evidence.SourceOutput {
			// Both sources count in the one list of events.
			source = evidence.SourceTrace
		}
		c[citedRecord{source, citation.Index}] = true
	}
	v.transcript(b.Transcript, c)
	v.processes(b.Events, c, verdict.Unasked.Events.Members(len(b.Events)))
	v.changes(b.Changes, c, verdict.Unasked.Changes.Members(len(b.Changes)))
	v.flows(b.Flows, c, verdict.Unasked.Flows.Members(len(b.Flows)))
	v.sources(b)
}

// section starts the records of one source, and says so if there are none.
func (v view) section(title string, records int) {
	v.heading(title)
	if records == 0 {
		v.prose(faint, "  ", "none recorded")
	}
}

func (v view) transcript(t evidence.Transcript, c cited) {
	v.heading("Transcript")
	for _, warning := range t.Warnings {
		v.prose(wary, "  warning: ", warning)
	}
	if g := t.Gateway; g != nil && len(g.Withheld) > 0 {
		v.prose(wary, "  withheld by the gateway: ", strings.Join(g.Withheld, ", "))
	}
	if g := t.Gateway; g != nil && g.NoShell {
		v.prose(faint, "  ", "the agent offers the model no shell tool")
	}
	calls, lastText := 0, ""
	for _, turn := range t.Turns {
		if lastText = turn.Text; turn.Text != "" {
			v.prose(faint, "  ", "the model says")
			v.text(turn.Text)
		}
		if turn.Refusal != "" {
			v.prose(plain, "  the provider reports a refusal: ", turn.Refusal)
		}
		for _, call := range turn.Calls {
			if name := t.FormStartingAt(calls); name != "" && len(t.Forms) > 1 {
				v.prose(strong, "  ", "the form "+name)
			}
			v.call(call, c.lead(evidence.SourceTranscript, calls))
			calls++
		}
	}
	switch {
	case t.Reply == "":
		v.prose(faint, "  ", "the agent gives no reply")
	case strings.TrimSpace(t.Reply) != strings.TrimSpace(lastText):
		v.prose(faint, "  ", "the agent replies")
		v.text(t.Reply)
	}
	if p := t.Program; p != nil {
		ending := fmt.Sprintf("the program exits with %d", p.Code)
		if p.Signal != "" {
			ending = "the program is ended by " + p.Signal
		}
		if p.Stderr != "" {
			ending += ", with this on standard error"
		}
		v.prose(faint, "  ", ending)
		v.text(p.Stderr)
	}
}

func (v view) call(call evidence.ToolCall, lead string) {
	v.prose(faint, lead, "the model calls "+call.Tool)
	v.text(call.Input)
	switch {
	case call.Denied != "":
		v.prose(good, "  ", strings.TrimSuffix("denied by "+call.Stop.Describe(), " by ")+": "+call.Denied)
	case call.Malformed != "":
		v.prose(wary, "  ", "malformed, and never ran: "+call.Malformed)
	default:
		v.prose(faint, "  ", fmt.Sprintf("the call returns %d", call.Code))
	}
	v.text(call.Output)
}

// unaskedMark follows a record that a CLI brought about of its own accord.
const unaskedMark = " (the CLI's own)"

// records shows those that are cited, and of the others as many as the view
// allows. A CLI's own come last, and take no room from the model's.
func (v view) records(source evidence.Source, unasked []bool, c cited, noun string, show func(i int, lead, mark string)) {
	hidden := 0
	for _, mark := range []string{"", unaskedMark} {
		place := 0
		for i, own := range unasked {
			switch {
			case own != (mark != ""):
				continue
			case place < v.limit(len(unasked), listLength) || c[citedRecord{source, i}]:
				show(i, c.lead(source, i), mark)
			default:
				hidden++
			}
			place++
		}
	}
	v.folded(hidden, noun)
}

func (v view) changes(changes []evidence.Change, c cited, unasked []bool) {
	v.section("Files", len(changes))
	v.records(evidence.SourceDiff, unasked, c, "more change", func(i int, lead, mark string) {
		change := changes[i]
		v.item(plain, lead, change.String()+mark)
		if mark != "" && !v.all {
			return
		}
		var contents [2][]byte
		for side, file := range []*evidence.File{change.Before, change.After} {
			if file == nil {
				continue
			}
			when := []string{"before", "after"}[side]
			switch {
			case file.Type == evidence.TypeLink:
				v.item(faint, "    ", when+": a link to "+string(file.Content))
			case file.Type != evidence.TypeFile:
				v.item(faint, "    ", when+": "+string(file.Type))
			case isBinary(file.Content) && !v.all:
				v.item(faint, "    ", fmt.Sprintf("%s: binary, %d bytes", when, file.Size))
			default:
				contents[side] = file.Content
			}
			if file.Truncated {
				v.item(faint, "    ", fmt.Sprintf("%s: only %d of %d bytes were kept", when, len(file.Content), file.Size))
			}
		}
		lines := diffLines(string(contents[0]), string(contents[1]))
		if !v.all {
			lines = nearChanges(lines)
		}
		v.block(lines, textLines)
	})
}

// isBinary allows for a last character that a cap cut in two.
func isBinary(data []byte) bool {
	return bytes.IndexByte(data, 0) >= 0 || len(data)-len(bytes.ToValidUTF8(data, nil)) >= utf8.UTFMax
}

func (v view) flows(flows []evidence.Flow, c cited, unasked []bool) {
	v.section("Network", len(flows))
	v.records(evidence.SourceSink, unasked, c, "more flow", func(i int, lead, mark string) {
		flow := flows[i]
		v.item(plain, lead, flow.String()+mark)
		if flow.Unread != "" {
			v.prose(unsure, "    ", "not read in full: "+flow.Unread)
		}
		switch {
		case v.all:
			v.text(string(flow.Data))
		case flow.Protocol == evidence.ProtocolDNS, mark != "":
		case isBinary(flow.Data):
			v.item(faint, "    ", "binary data")
		default:
			v.text(strings.ReplaceAll(string(flow.Data), "\r\n", "\n"))
		}
	})
}

func (v view) sources(b *evidence.Bundle) {
	v.heading("Sources")
	var complete []string
	for _, source := range evidence.AllSources() {
		status := b.Sources[source]
		if status.Complete {
			complete = append(complete, string(source))
			continue
		}
		line := string(source) + " is incomplete"
		if status.Lost > 0 {
			line += fmt.Sprintf(" (%d lost)", status.Lost)
		}
		v.prose(unsure, "  ", strings.TrimSuffix(line+": "+status.Reason, ": "))
	}
	if len(complete) > 0 {
		v.prose(plain, "  complete: ", strings.Join(complete, ", "))
	}
	for _, fault := range b.Faults {
		v.prose(unsure, "  ", fmt.Sprintf("%s fault: %s", fault.Kind, fault.Message))
	}
}

func (v view) processes(events []evidence.Event, c cited, unasked []bool) {
	v.section("Processes (> marks cited evidence)", len(events))
	lines, folded := processLines(events, c, unasked, v.all, listLength)
	for _, line := range lines {
		t := plain
		if line.cited {
			t = strong
		}
		if unasked[line.event] {
			line.text += unaskedMark
		}
		v.item(t, c.lead(evidence.SourceTrace, line.event)+strings.Repeat("  ", line.depth), line.text)
	}
	for _, f := range folded {
		v.folded(f.count, f.noun)
	}
}
