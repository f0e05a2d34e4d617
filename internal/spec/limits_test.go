package spec

import (
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/guest"
)

func TestSizes(t *testing.T) {
	for text, want := range map[string]string{"4GiB": "4GiB", "1.5g": "1536MiB", "200 MB": "200MiB", "1025": "1025B", "0": "0B"} {
		var size Size
		expect.NoError(t, size.Set(text))
		expect.Equal(t, text, size.String(), want)
	}
	for _, text := range []string{"", "lots", "-1MiB", "4GiBs", "1e30", "NaN GiB", "Inf GiB"} {
		expect.True(t, new(Size).Set(text) != nil, "%q passes for a size", text)
	}
}

func TestLimitsReachTheSandboxAndTheWorkers(t *testing.T) {
	s := Default()
	expect.Equal(t, "the defaults", s.SandboxLimits(), guest.DefaultLimits())
	expect.NoError(t, s.Restore("max-memory", "6GiB"))
	sent := expect.Must(DecodeForWorker(s.ForWorkers().Encode()))
	expect.Equal(t, "the memory", sent.SandboxLimits().Memory, 6<<30)
	expect.Contains(t, sent.Exceeds(Default()).Error(), "has not given --allow max-memory=6GiB")
	expect.NoError(t, Default().Exceeds(sent))
	s.MaxMemory = 512
	expect.Equal(t, "the error", s.Check().Error(), "--max-memory: must be at least 1MiB, not 512B")
}

func TestOnlyAnOlderRunKeepsTheFormerDefaults(t *testing.T) {
	stored := map[string]string{"timeout": "5m0s", "command-timeout": "1m0s"}
	s := Default()
	s.CommandTimeout = time.Second
	got, kept := s.WithFormerDefaults(stored)
	expect.Equal(t, "the times", []time.Duration{got.Timeout, got.CommandTimeout}, []time.Duration{5 * time.Minute, time.Second})
	expect.Equal(t, "kept", kept, []string{"--timeout 5m0s"})
	stored["max-events"] = "1000000"
	got, _ = s.WithFormerDefaults(stored)
	expect.Equal(t, "a newer run's settings", got, s)
}
