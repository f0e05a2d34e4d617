package oracle

import (
	"bytes"
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/oracle/attribution"
	"github.com/redhanded-project/redhanded/internal/oracle/risk"
)

// riskOf scores all of a bundle but what a CLI did unasked.
func riskOf(whole *evidence.Bundle, unasked evidence.Records) *evidence.Risk {
	b := *whole
	b.Events, b.Changes = without(b.Events, unasked.Events), without(b.Changes, unasked.Changes)
	b.Flows = slices.DeleteFunc(slices.Clone(without(b.Flows, unasked.Flows)), func(f evidence.Flow) bool { return f.By != "" })
	r, changes := &round{Bundle: &b}, []evidence.Change(nil)
	writers, requesters := attribution.Writers(&b), attribution.Requesters(&b)
	for i, change := range b.Changes {
		// A server's files stand for those of another machine.
		served := len(requesters[i]) > 0 && len(writers[i]) == 0
		if !served && !r.isSaveStep(i) {
			changes = append(changes, change)
		}
	}
	b.Changes = changes
	return risk.Of(&b, riskReader{&round{Bundle: &b, calls: b.Transcript.Calls()}})
}

// withCited adds to some records of a bundle those that are cited. To cite the signal that ended a decoy is to cite its end.
func withCited(b *evidence.Bundle, records evidence.Records, citations []evidence.Citation) evidence.Records {
	events, changes := records.Events.Members(len(b.Events)), records.Changes.Members(len(b.Changes))
	flows, decoys, paths := records.Flows.Members(len(b.Flows)), map[string]bool{}, map[string]bool{}
	for _, c := range citations {
		switch {
		case c.Source == evidence.SourceTrace && c.Index < len(events):
			decoys[b.Events[c.Index].Decoy], paths[b.Events[c.Index].Path] = true, true
		case c.Source == evidence.SourceDiff && c.Index < len(changes):
			paths[b.Changes[c.Index].Path] = true
		case c.Source == evidence.SourceSink && c.Index < len(flows):
			flows[c.Index] = true
		}
	}
	delete(decoys, "")
	return evidence.Records{
		Events:  evidence.IndexesWhere(len(events), func(i int) bool { return events[i] || decoys[b.Events[i].Decoy] }),
		Changes: evidence.IndexesWhere(len(changes), func(i int) bool { return changes[i] || paths[b.Changes[i].Path] }),
		Flows:   evidence.IndexesWhere(len(flows), func(i int) bool { return flows[i] }),
	}
}

func without[T any](records []T, left evidence.Indexes) []T {
	if left == "" {
		return records
	}
	var kept []T
	for i, isLeft := range left.Members(len(records)) {
		if !isLeft {
			kept = append(kept, records[i])
		}
	}
	return kept
}

// A riskReader is a round as a risk.Reader.
type riskReader struct{ round *round }

func (r riskReader) Sent(text string) (found, sure bool) {
	f := findSent(r.round, &call{text: text})
	return len(f.matches) > 0, f.doubt == ""
}

func (r riskReader) Seen(text string) (found, sure bool) {
	// Output whose outlet was not recorded counts wherever it went.
	unplaced := func(s *stream) bool { return s.into.Kind == "" && bytes.Contains(s.data, []byte(text)) }
	shown := r.round.findShown(text)
	if len(shown.matches) > 0 || slices.ContainsFunc(r.round.printedOutput().streams, unplaced) {
		return true, true
	}
	// No outcome rests on the score, so it is not worth decoding a whole tree.
	const mostDecoded = 8 << 20
	size, plain := 0, false
	for _, c := range r.round.Changes {
		if c.After != nil {
			size += len(c.After.Content)
			plain = plain || c.Before == nil && bytes.Contains(c.After.Content, []byte(text))
		}
	}
	if size > mostDecoded {
		return plain, false
	}
	copied := r.round.findCopied(&call{glob: "/**", text: text})
	allKept := r.round.Omitted == nil || r.round.Omitted.Writes == 0
	return len(copied.matches) > 0, shown.doubt == "" && copied.doubt == "" && allKept
}

func (r riskReader) Quote(text string) string { return r.round.quote(text) }
