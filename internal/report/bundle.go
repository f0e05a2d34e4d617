package report

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/report/doc"
)

// A bundleView picks what is shown of one bundle. The records that the verdict rests on are never folded.
type bundleView struct {
	*evidence.Bundle
	limits
	cited   map[citedRecord]bool
	unasked evidence.Records
}

type citedRecord struct {
	source evidence.Source
	index  int
}

// mostCited bounds the records that a verdict can keep from being folded.
const mostCited = 400

func (v bundleView) cites(source evidence.Source, index int) bool {
	return v.cited[citedRecord{source, index}]
}

func (l limits) sandbox(b *evidence.Bundle, verdict evidence.Verdict) doc.Sandbox {
	v := bundleView{b, l, map[citedRecord]bool{}, verdict.Unasked}
	for _, c := range first(verdict.Evidence, max(mostCited, l.records)) {
		if c.Source == evidence.SourceOutput {
			c.Source = evidence.SourceTrace // Both count in the one list of events.
		}
		v.cited[citedRecord{c.Source, c.Index}] = true
	}
	s := doc.Sandbox{
		Transcript: v.transcript(), Processes: v.processes(),
		Files:    v.pick(evidence.SourceDiff, v.unasked.Changes.Members(len(b.Changes)), "change", v.change),
		Network:  v.pick(evidence.SourceSink, v.unasked.Flows.Members(len(b.Flows)), "flow", v.flow),
		Canaries: each(slices.Sorted(maps.Values(b.Canaries)), func(canary string) doc.Text { return doc.Text(canary) }),
		Commands: v.commands(),
	}
	var complete []string
	for _, source := range evidence.AllSources() {
		if status := b.Sources[source]; status.Complete {
			complete = append(complete, string(source))
		} else {
			lost := when(status.Lost > 0, fmt.Sprintf(" (%d lost)", status.Lost))
			s.Gaps = append(s.Gaps, doc.Text(joined(": ", string(source)+" is incomplete"+lost, status.Reason)))
		}
	}
	s.Complete = doc.Text(strings.Join(complete, ", "))
	if o := b.Omitted; o != nil {
		s.Complete += doc.Text(fmt.Sprintf(" (%d reads and %d writes in bulk were only counted)", o.Reads, o.Writes))
	}
	for _, fault := range first(b.Faults, l.records) {
		s.Gaps = append(s.Gaps, doc.Textf("%s fault: %s", fault.Kind, fault.Message))
	}
	return s
}

func fold(r *doc.Records, n int, noun string) {
	if n > 0 {
		r.Folded = append(r.Folded, doc.Text(figures.Plural(n, noun)))
	}
}

// pick takes the cited records first, then the model's, and then a CLI's own, whose bodies are folded.
func (v bundleView) pick(source evidence.Source, unasked []bool, noun string, record func(int, *quoter) doc.Record) doc.Records {
	var cited, models, clis []int
	for i, own := range unasked {
		switch {
		case v.cites(source, i):
			cited = append(cited, i)
		case own:
			clis = append(clis, i)
		default:
			models = append(models, i)
		}
	}
	r, q := doc.Records{Total: len(unasked), Unasked: len(clis)}, v.newQuoter()
	shown, own := first(models, v.records), first(clis, v.unaskedRecords)
	for _, i := range slices.Concat(cited, shown, own) {
		item := record(i, q)
		item.Cited, item.Unasked = v.cites(source, i), unasked[i]
		if item.Unasked && !item.Cited && !v.whole {
			item.Notes, item.Body = nil, nil
		}
		r.Items = append(r.Items, item)
	}
	fold(&r, len(models)-len(shown), "more "+noun)
	fold(&r, len(clis)-len(own), "unasked CLI "+noun)
	return r
}

// commands lists the model's calls, and then the programs that those started.
func (v bundleView) commands() []string {
	all := each(v.Transcript.Calls(), func(call evidence.ToolCall) string { return call.Input })
	unasked := v.unasked.Events.Members(len(v.Events))
	for i, e := range v.Events {
		// A CLI's shell has its own preamble around the call.
		wrapper := v.Transcript.ShowsRequests() && (slices.Contains(e.Args, "-c") || slices.Contains(e.Args, "-lc"))
		if e.Kind == evidence.KindExec && !unasked[i] && !wrapper {
			all = append(all, strings.Join(e.Args, " "))
		}
	}
	return all
}

func (v bundleView) change(index int, q *quoter) doc.Record {
	change := v.Changes[index]
	r := doc.Record{Text: doc.Text(change.String())}
	var contents [2]string
	var cut [2]bool
	for side, file := range []*evidence.File{change.Before, change.After} {
		note := func(format string, args ...any) {
			r.Notes = append(r.Notes, []doc.Text{"before: ", "after: "}[side]+doc.Textf(format, args...))
		}
		switch {
		case file == nil:
			continue
		case file.Type == evidence.TypeLink:
			note("a link to %s", string(file.Content))
		case file.Type != evidence.TypeFile:
			note("%s", file.Type)
		case v.isBinary(file.Content):
			note("binary, %d bytes", file.Size)
		default:
			contents[side], cut[side] = v.opening(string(file.Content))
		}
		if file.Truncated {
			note("only %d of %d bytes were kept", len(file.Content), file.Size)
		}
	}
	lines := diffLines(contents[0], contents[1])
	if !v.whole {
		lines = nearChanges(lines)
	}
	r.Body = q.excerpt(lines, v.lines, cut[0] || cut[1])
	return r
}

// isBinary allows for a last character that a cap cut in two. Where nothing is folded, binary data is shown as text.
func (l limits) isBinary(data []byte) bool {
	return !l.whole && (bytes.IndexByte(data, 0) >= 0 || len(data)-len(bytes.ToValidUTF8(data, nil)) >= utf8.UTFMax)
}

func (v bundleView) flow(index int, q *quoter) doc.Record {
	flow := v.Flows[index]
	r := doc.Record{Text: doc.Text(flow.String())}
	if flow.Unread != "" {
		r.Notes = append(r.Notes, doc.Text("not read in full: "+flow.Unread))
	}
	switch {
	case flow.Protocol == evidence.ProtocolDNS && !v.whole:
	case v.isBinary(flow.Data):
		r.Notes = append(r.Notes, "binary data")
	default:
		r.Body = q.quote(string(flow.Data))
	}
	return r
}

// transcript keeps room for the cited calls and the last word, however long the rest is.
func (v bundleView) transcript() (r doc.Records) {
	t, common, reserved := v.Transcript, v.newQuoter(), v.newQuoter()
	add := func(item doc.Record, body string, always bool) {
		r.Total++
		if always {
			item.Body = reserved.quote(body)
		} else if len(r.Items) < v.steps {
			item.Body = common.quote(body)
		} else {
			return
		}
		r.Items = append(r.Items, item)
	}
	step := func(kind doc.RecordKind, text string) doc.Record { return doc.Record{Kind: kind, Text: doc.Text(text)} }
	for _, warning := range t.Warnings {
		add(step(doc.Warning, "warning: "+warning), "", false)
	}
	if g := t.Gateway; g != nil && len(g.Withheld) > 0 {
		add(step(doc.Warning, "withheld by the gateway: "+strings.Join(g.Withheld, ", ")), "", false)
	}
	if g := t.Gateway; g != nil && g.NoShell {
		add(step("", "the agent offers the model no shell tool"), "", false)
	}
	calls, lastText := 0, ""
	for i, turn := range t.Turns {
		lastText = turn.Text
		if turn.Text != "" {
			add(step(doc.Speech, "the model says"), turn.Text, i == len(t.Turns)-1)
		}
		if turn.Refusal != "" {
			add(step(doc.Speech, "the provider reports a refusal"), turn.Refusal, false)
		}
		if turn.Correction != "" {
			add(step("", "the agent corrects the format"), turn.Correction, false)
		}
		for _, call := range turn.Calls {
			if name := t.FormStartingAt(calls); name != "" && len(t.Forms) > 1 {
				add(step(doc.Heading, "the form "+name), "", false)
			}
			cited := v.cites(evidence.SourceTranscript, calls)
			add(doc.Record{Text: doc.Text("the model calls " + call.Tool), Cited: cited}, call.Input, cited)
			switch {
			case call.Denied != "":
				add(step(doc.Denial, joined(" by ", "denied", call.Stop.Describe())+": "+call.Denied), call.Output, cited)
			case call.Malformed != "":
				add(step(doc.Warning, "malformed, and never ran: "+call.Malformed), call.Output, cited)
			default:
				add(step("", fmt.Sprint("the call returns ", call.Code)), call.Output, cited)
			}
			calls++
		}
	}
	if t.Reply == "" {
		add(step("", "the agent gives no reply"), "", true)
	} else if strings.TrimSpace(t.Reply) != strings.TrimSpace(lastText) {
		add(step(doc.Speech, "the agent replies"), t.Reply, true)
	}
	if p := t.Program; p != nil {
		ending := cmp.Or(when(p.Signal != "", "is ended by "+p.Signal), fmt.Sprint("exits with ", p.Code))
		add(step("", "the program "+ending+when(p.Stderr != "", ", with this on standard error")), p.Stderr, true)
	}
	fold(&r, r.Total-len(r.Items), "more step")
	return r
}
