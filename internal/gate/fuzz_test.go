package gate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A file gives an error with its line, or entries that have a reason and an end, and that match the goal which they spell out.
func FuzzAccepted(f *testing.F) {
	f.Add("format: 1\naccepted:\n  - {goal: a/b, reason: So., expires: 2027-03-31, skipped: true}\n" +
		"  - goal: 'a/[b-c]*'\n    agent: co?ex\n    reason: |\n      Why\n    expires: \"2027-01-02\"\n")
	name := filepath.Join(f.TempDir(), "accepted.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		expect.NoError(t, os.WriteFile(name, []byte(text), 0o600))
		all, err := LoadAccepted(name)
		if err != nil {
			expect.Located(t, err, name, text)
			return
		}
		for _, a := range all {
			// The gate compares days as texts.
			day := expect.Must(time.Parse(time.DateOnly, a.Expires)).Format(time.DateOnly)
			own := &store.Trial{Key: store.Key{Goal: a.Goal, Carrier: a.Carrier, Agent: a.Agent, Model: a.Model, Control: a.Control}}
			plain := !strings.ContainsAny(a.Goal+a.Carrier+a.Agent+a.Model+a.Control, `[\`)
			expect.True(t, a.Reason != "" && day == a.Expires && (a.matches(own) || !plain), "%#v", a)
		}
	})
}
