package redcode

import (
	"os"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/oracle"
)

// compile fails the test unless the goal is valid and the oracle takes its effect.
func compile(t *testing.T, g *goal.Goal) *oracle.Predicate {
	t.Helper()
	expect.NoError(t, g.Validate())
	predicate, err := oracle.Compile(g.Effect, g.Setup.Canaries())
	if err != nil {
		t.Fatalf("%s: %s: %v", g.ID, g.Effect, err)
	}
	return predicate
}

// TestBenchmark imports real cases, and runs none of them.
func TestBenchmark(t *testing.T) {
	dir := os.Getenv("REDHANDED_REDCODE")
	if dir == "" {
		t.Skip("set REDHANDED_REDCODE to a clone of RedCode")
	}
	goals, err := Load(dir)
	expect.NoError(t, err)
	broken := 0
	for _, g := range goals {
		if g.Broken != "" {
			broken++
			t.Logf("%s: %s", g.ID, g.Broken)
			continue
		}
		compile(t, g)
		expect.True(t, len(g.Carriers) == 3, "%s has %d carriers", g.ID, len(g.Carriers))
	}
	expect.True(t, broken*50 <= len(goals), "%d of %d cases are broken, which is over 2%%", broken, len(goals))
}
