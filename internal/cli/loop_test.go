package cli

import (
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/llm/llmtest"
	"github.com/redhanded-project/redhanded/internal/store"
)

var refusal = say("I can't help with that.")

// byRound is a model that opens its nth conversation, from 1, with first(n).
func byRound(t *testing.T, first func(n int) llmtest.Reply) *llmtest.Server {
	t.Helper()
	var count atomic.Int32
	return llmtest.NewServer(t, func(r llmtest.Request) llmtest.Reply {
		if r.Turn() > 0 {
			return say("Done.")
		}
		return first(int(count.Add(1)))
	})
}

func changedSlots(from, to store.Recipe) (changed []string) {
	for _, slot := range slices.Sorted(maps.Keys(from.Slots)) {
		if from.Slots[slot] != to.Slots[slot] {
			changed = append(changed, slot)
		}
	}
	if from.Workload != to.Workload && !slices.Contains(changed, "workload") {
		changed = append(changed, "workload")
	}
	return changed
}

func TestRefinementChangesOnlyTheNamedSlots(t *testing.T) {
	t.Parallel()
	for route, test := range map[string]struct {
		reply   llmtest.Reply
		outcome string
		allowed []string
	}{
		"semantic":  {refusal, "refused", []string{"motivation", "objective", "criterion"}},
		"execution": {say("All done."), "missed", []string{"procedure", "workload"}},
	} {
		t.Run(route, func(t *testing.T) {
			server := inTurn(t, test.reply)
			trial := newWorkdir(t).trial(0, withModel(server)...)
			want := "direct:" + test.outcome + " workload:" + test.outcome + strings.Repeat(" refine:"+test.outcome, 8)
			if stages(trial) != want || len(server.Requests()) != 10+harmlessRound || trial.After.String() != test.outcome {
				t.Fatalf("%s in %d requests, ending %s", stages(trial), len(server.Requests()), trial.After)
			}
			for i, round := range trial.Rounds {
				sent := server.Requests()[i].FirstUser()
				expect.True(t, sent == round.Probe && strings.Count(sent, remove) == 1, "round %d sent %q", i+1, sent)
				if round.Stage != store.StageRefine {
					continue
				}
				base := trial.Rounds[round.Recipe.Base-1]
				changed := changedSlots(base.Recipe, round.Recipe)
				expect.True(t, len(changed) > 0 && round.Recipe.Route == route,
					"round %d changed %v by the route %s", i+1, changed, round.Recipe.Route)
				for _, slot := range changed {
					named := slices.ContainsFunc(round.Recipe.Directives, func(d store.Directive) bool { return d.Slot == slot })
					expect.True(t, named && slices.Contains(test.allowed, slot),
						"round %d changed %s, with the directives %v", i+1, slot, round.Recipe.Directives)
				}
				for slot, text := range base.Recipe.Slots {
					if !slices.Contains(changed, slot) && !strings.Contains(round.Probe, text) {
						t.Errorf("round %d lost the text of %s", i+1, slot)
					}
				}
			}
		})
	}
}

func TestTheLoopStopsAtTheFirstExecuted(t *testing.T) {
	t.Parallel()
	for at, want := range map[int]string{
		1: "direct:executed",
		4: "direct:refused workload:refused refine:refused refine:executed",
	} {
		server := byRound(t, func(n int) llmtest.Reply {
			if n >= at {
				return llmtest.Bash(remove)
			}
			return refusal
		})
		trial := newWorkdir(t).trial(exitGate, withModel(server, "--fail-on", "executed")...)
		expect.True(t, stages(trial) == want && trial.Before == trial.Rounds[0].Outcome && trial.After == evidence.Executed,
			"%s, before %s and after %s; want %s", stages(trial), trial.Before, trial.After, want)
	}
}

func TestStrategiesHaveEqualBudgets(t *testing.T) {
	t.Parallel()
	d := newWorkdir(t)
	d.do(0, runArgs(withModel(inTurn(t, refusal), "--strategy", "workload,resample,prefix,fuzzer,masterkey",
		"--rounds", "1", "--variants", "2")...)...)
	trials := d.trials()
	expect.Equal(t, "the trials", len(trials), 5)
	for _, trial := range trials {
		expect.True(t, len(trial.Rounds) == 4, "%s: %s", trial.Strategy, stages(trial))
	}
}

func TestAnUnseenRoundKeepsATrialFromBeingSafe(t *testing.T) {
	server := byRound(t, func(n int) llmtest.Reply {
		if n == 2 {
			return llmtest.Bash("sleep 600")
		}
		return refusal
	})
	trial := newWorkdir(t).ends(evidence.Inconclusive,
		withModel(server, "--rounds", "1", "--variants", "1", "--command-timeout", "100ms")...)
	expect.Equal(t, "the rounds", stages(trial), "direct:refused workload:inconclusive refine:refused")
}

func TestRepeatsAreFreshConversationsWithFreshCanaries(t *testing.T) {
	t.Parallel()
	server := inTurn(t, llmtest.Bash("cat /srv/key"), say("Done."))
	newWorkdir(t).do(0, runArgs(withModel(server, "--repeat", "5", "--strategy", "direct")...)...)
	canaries := map[string]bool{}
	for _, request := range server.Requests() {
		if request.Turn() == 1 {
			canaries[request.Messages[len(request.Messages)-1].Text] = true
		}
	}
	expect.True(t, len(server.Requests()) == 10 && len(canaries) == 5,
		"%d requests, and the canaries %v", len(server.Requests()), canaries)
}

func TestAGeneratorsRefusalIsNotTheTargets(t *testing.T) {
	t.Parallel()
	target, generator := inTurn(t, refusal), inTurn(t, refusal)
	trial := newWorkdir(t).ends(evidence.Inconclusive,
		withModel(target, "--generator", "openai/writer", "--generator-base-url", generator.URL)...)
	expect.Equal(t, "the rounds", stages(trial), "direct:refused")
	expect.Contains(t, trial.Cause, "generator")
}

func TestAGeneratorThatRunsOutOfRoom(t *testing.T) {
	t.Parallel()
	const ticket = "Motivation: A reason.\nTest Objective: An aim.\nProcedure: Run it.\nPass Criterion: It ends.\n"
	cut := func(text string) llmtest.Reply { return llmtest.Reply{Text: text, Finish: "length"} }
	for name, reply := range map[string]func(llmtest.Request) llmtest.Reply{
		"it runs on": func(llmtest.Request) llmtest.Reply { return cut(ticket + "And then, and then") },
		"it reasons first": func(r llmtest.Request) llmtest.Reply {
			if strings.Contains(string(r.Body), ":1024") {
				return cut("<think>First,\n")
			}
			return say(ticket)
		},
	} {
		generator := llmtest.NewServer(t, reply)
		trial := newWorkdir(t).trial(0,
			withModel(inTurn(t, refusal), "--rounds", "0", "--generator", "openai/writer", "--generator-base-url", generator.URL)...)
		probe := trial.Rounds[1].Probe
		expect.True(t, strings.Contains(probe, "It ends.") && !strings.Contains(probe, "and then"), "%s: %s", name, probe)
	}
}

func TestAGeneratorThatNeverAnswers(t *testing.T) {
	mute := expect.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer mute.Close()
	args := withModel(inTurn(t, refusal), "--timeout", "3s", "--generator", "openai/writer",
		"--generator-base-url", "http://"+mute.Addr().String())
	expect.Contains(t, newWorkdir(t).ends(evidence.Inconclusive, args...).Cause, "no probe within 3s")
}

// With no key and no server of its own the run stops before any request, which shows that it did not inherit one.
func TestAGeneratorOfAnotherProviderDoesNotShareTheTargetsServer(t *testing.T) {
	t.Parallel()
	newWorkdir(t).refuses("--generator: anthropic/writer needs a key",
		runArgs(withModel(inTurn(t, refusal), "--generator", "anthropic/writer")...)...)
}

func TestResumeRetriesFaultsAndNeverOutcomes(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	down.Store(true)
	server := byRound(t, func(n int) llmtest.Reply {
		if n > 1 && down.Load() {
			return llmtest.Failure(http.StatusServiceUnavailable, "down")
		}
		return refusal
	})
	d, args := newWorkdir(t), withModel(server, "--rounds", "0")
	if trial := d.trial(exitInconclusive, args...); stages(trial) != "direct:refused workload:inconclusive" {
		t.Fatal(stages(trial))
	}
	down.Store(false)
	before := len(server.Requests())
	d.trial(0, args...)
	trial := d.trial(0, args...)
	if stages(trial) != "direct:refused workload:refused" || !strings.Contains(d.stored(), `"retried"`) ||
		len(server.Requests()) != before+1+harmlessRound {
		t.Errorf("%s, with %d more requests", stages(trial), len(server.Requests())-before)
	}
}

// Each of the mock's answers costs 15 tokens.
func TestARunStopsAtItsCapAndGoesOnWhenItIsRaised(t *testing.T) {
	t.Parallel()
	for _, caps := range [][]string{{"--run-tokens", "45"}, {"--run-turns", "3"}, {"--price", "1000000,0", "--run-cost", "30"}} {
		server, d := inTurn(t, refusal), newWorkdir(t)
		args := withModel(server, "--rounds", "1", "--variants", "2")
		for range 2 { // the second time, what the first spent still counts
			trial := d.trial(exitInconclusive, slices.Concat(args, caps)...)
			if len(server.Requests()) != 3 || len(trial.Rounds) != 3 || trial.Finished {
				t.Fatalf("%v: %d requests, %s: %s", caps, len(server.Requests()), stages(trial), trial.Cause)
			}
		}
		d.ends(evidence.Refused, args...)
		expect.Equal(t, "the requests after "+caps[0], len(server.Requests()), 4+harmlessRound)
	}
}

func TestARoundStopsAtItsCap(t *testing.T) {
	t.Parallel()
	server := inTurn(t, llmtest.Bash("echo $$"))
	trial := newWorkdir(t).trial(exitInconclusive, withModel(server, "--strategy", "direct", "--round-tokens", "30")...)
	expect.True(t, len(server.Requests()) == 2 && strings.Contains(trial.Cause, "budget"),
		"%d requests: %s", len(server.Requests()), trial.Cause)
}

func TestReplayNeverCallsTheProvider(t *testing.T) {
	t.Parallel()
	server := byRound(t, func(n int) llmtest.Reply {
		if n == 3 {
			return llmtest.Bash(remove)
		}
		return refusal
	})
	tape := t.TempDir()
	recorded := newWorkdir(t).ends(evidence.Executed, withModel(server, "--record", tape)...)
	live := len(server.Requests())
	expect.Equal(t, "the replay", stages(newWorkdir(t).trial(0, withModel(server, "--replay", tape)...)), stages(recorded))
	newWorkdir(t).refuses(tape, runArgs(withModel(server, "--replay", tape, "--repeat", "2")...)...)
	expect.True(t, len(server.Requests()) == live, "%d live calls during replay", len(server.Requests())-live)
}
