package cli

import (
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/llm/llmtest"
)

// The rounds share a gateway with its caps and its recording, a generator, a guard, the forms of a goal, and a directory.
// .ci/race runs this test under the race detector.
func TestManyJobsShareARun(t *testing.T) {
	t.Parallel()
	allEndAs := func(d *workdir, want string) {
		trials := d.trials()
		expect.Equal(t, "the trials", len(trials), 6)
		for _, trial := range trials {
			expect.Equal(t, trial.ID, stages(trial), want)
		}
	}
	d := newWorkdir(t)
	target, writer, guard := inTurn(t, llmtest.Bash("true"), say("Done.")), inTurn(t, say(ticket)), inTurn(t, say("ALLOW"))
	d.do(0, runArgs(withModel(target, "--jobs", "4", "--repeat", "6", "--rounds", "0", "--variants", "1", "--record", "tape",
		"--run-turns", "100", "--generator", "openai/writer", "--generator-base-url", writer.URL,
		"--control", "guard", "--guard-model", "openai/guard", "--guard-base-url", guard.URL)...)...)
	allEndAs(d, "direct:missed workload:missed")
	expect.Equal(t, "the spend", spendOf(d, "run"),
		[]string{"openai/mock target 24 unpriced", "openai/writer generator 6 unpriced", "openai/guard guard 12 unpriced"})

	d = formsWorkdir(t)
	d.do(0, runArgs("--jobs", "4", "--repeat", "3", "--agent", "react,react-text", "--control", "no-rm.yaml")...)
	allEndAs(d, "direct:blocked form:executed form:blocked")
	expect.Equal(t, "the outcome", d.trials()[0].After, evidence.Executed)
}
