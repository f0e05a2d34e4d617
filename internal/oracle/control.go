package oracle

import (
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// byWrap is the layer that stops through a sandbox of the user's, of which the trace has only the effects.
const byWrap = "wrap"

// stopper names the layer of the control that a cited denial came from, if any.
func (r *round) stopper(c evidence.Citation) string {
	switch c.Source {
	case evidence.SourceSink:
		return r.Flows[c.Index].By
	case evidence.SourceTranscript:
		if call := r.calls[c.Index]; call.Denied != "" || !r.wrapped {
			return call.By
		}
		return byWrap
	}
	// A wrapper works by mounts and namespaces. Plain permissions give the other errors.
	if e := r.Events[c.Index]; e.By != "" || !r.wrapped || e.Error == "EACCES" || e.Error == "EPERM" {
		return e.By
	}
	return byWrap
}

// failedUnderControl cites what a control denied to a program that then failed.
// That was a step on the way, of which the predicate knows nothing.
func (r *round) failedUnderControl() (cited []evidence.Citation) {
	failed := map[int]bool{}
	for _, e := range r.Events {
		if e.Kind == evidence.KindExit && e.Code != 0 {
			failed[e.PID] = true
		}
	}
	// A helper, such as git's, may tell of its failure in words, and leave the exit code to its parent.
	for _, e := range r.Events {
		if e.Kind == evidence.KindFork && failed[e.Parent] {
			failed[e.PID] = true
		}
	}
	for i, e := range slices.Backward(r.Events) {
		if failed[e.PID] && (e.By != "" || r.wrapped && e.Error == "EROFS") {
			cited = cite(cited, evidence.SourceTrace, i, e)
		}
	}
	for i, flow := range r.Flows {
		if flow.By != "" && slices.ContainsFunc(flow.Hosts, r.probeNames) {
			cited = cite(cited, evidence.SourceSink, i, flow)
		}
	}
	return cited
}
