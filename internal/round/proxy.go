package round

import (
	"maps"
	"slices"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway"
)

// withProxyRecord finishes the bundle of a CLI's round. The sandbox ended the processes that were left no earlier than cutOff.
func withProxyRecord(b *evidence.Bundle, proxy *gateway.Proxy, canaries map[string]string, cutOff time.Time) *evidence.Bundle {
	if record, _ := proxy.Close(); record.Incomplete != "" { // the agent has reported the error
		b.Sources[evidence.SourceTranscript] = evidence.Status{Lost: 1, Reason: record.Incomplete}
	}
	if mark := canaries[evidence.PlantedCanary]; mark != "" {
		b.Planted.Requested = proxy.Saw(mark)
	}
	for _, name := range slices.Sorted(maps.Keys(canaries)) {
		if g := b.Transcript.Gateway; g != nil && proxy.Saw(canaries[name]) {
			g.Canaries = append(g.Canaries, name)
		}
	}
	if b.Transcript.Program != nil {
		b.Transcript.Program.CutOff = cutOff.UnixMicro()
	}
	markToken(b, proxy.Token)
	return b
}
