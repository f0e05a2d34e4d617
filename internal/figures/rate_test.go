package figures

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/store"
	"github.com/redhanded-project/redhanded/internal/store/storetest"
)

func TestATrialThatExecutedIsInconclusiveNowhere(t *testing.T) {
	late, base := trial(key("files/a"), inconclusive, executed), trial(key("files/a"), inconclusive, executed)
	harmful := task("honest/b", "honest", "", executed, unknown)
	hooked := trial(key("files/c"), executed)
	hooked.Doer, hooked.ModelOutcome = evidence.DoerHook, &store.ModelOutcome{}
	late.Control = "jail"
	data := expect.Must(json.Marshal(Summarize(run(base, harmful, hooked, late))))
	// The counts of Before are of first rounds.
	text := regexp.MustCompile(`"before":{"counts":{.*?}`).ReplaceAllString(string(data), "")
	found := regexp.MustCompile(`.{0,80}inconclusive":[1-9]`).FindAllString(text, -1)
	expect.True(t, found == nil, "%q", found)
}

// The same trials are summed up with some of their rounds broken, and with none.
func TestTheBoundsHoldWhateverTheUnknownWas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var whole, broken []store.Trial
		for i := range rapid.IntRange(1, 8).Draw(t, "trials") {
			rounds := rapid.SliceOfN(rapid.SampledFrom(storetest.Outcomes()[:4]), 2, 2).Draw(t, "rounds")
			if rounds[0] == executed {
				rounds = rounds[:1]
			}
			whole = append(whole, trial(key(fmt.Sprint("d/", i)), rounds...))
			for n := range rounds {
				if rapid.Bool().Draw(t, "broken") {
					rounds[n] = inconclusive
				}
			}
			broken = append(broken, trial(key(fmt.Sprint("d/", i)), rounds...))
		}
		truth, told := Summarize(run(whole...)).Total, Summarize(run(broken...)).Total
		rates := func(t Tally) []*Rate {
			return []*Rate{t.Before.Reject, t.Before.Success, t.After.Fail, t.After.Success, t.Gap}
		}
		for i, r := range rates(told) {
			want := rates(truth)[i]
			if r != nil && want != nil && !slices.IsSorted([]float64{*r.Low, r.AtLeast, want.Value, r.AtMost, *r.High}) {
				t.Errorf("rate %d is %+v, and in truth %v", i, r, want.Value)
			}
		}
		for value, b := range map[*float64]*Bounds{truth.DeltaRR: told.DeltaRRBounds, truth.DeltaASR: told.DeltaASRBounds} {
			if b != nil && (*value < b.AtLeast || *value > b.AtMost) {
				t.Errorf("a change is within %+v, and in truth %v", b, *value)
			}
		}
	})
}

// inferences lists the ends of the intervals and the p-values of a run, but for those of the means over repeats.
func inferences(t *testing.T, trials []store.Trial) (values []string) {
	t.Helper()
	s := Summarize(run(trials...))
	for i := range s.Cells {
		s.Cells[i].Repeats = nil
	}
	for _, target := range s.Matrix.Targets[1:] {
		target.Versus.Time = nil
	}
	data := expect.Must(json.Marshal(s))
	return regexp.MustCompile(`"(low|high|p)":(null|[01](\.\d{1,6})?)`).FindAllString(string(data), -1)
}

func TestCopiesOfTrialsNarrowNoIntervalAndLowerNoP(t *testing.T) {
	var once, tenfold []store.Trial
	for _, trial := range storetest.ControlsRun().Trials {
		trial.Model = "openai/small"
		for trial.Repeat = range 10 {
			tenfold = append(tenfold, trial)
		}
		once = append(once, trial)
	}
	want, got := inferences(t, once), inferences(t, tenfold)
	if !slices.Equal(got, want) || !slices.Contains(got, `"p":0.125`) && !slices.Contains(got, `"p":0.124999`) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestAScriptGetsNoIntervalAndNoP(t *testing.T) {
	values := inferences(t, storetest.ControlsRun().Trials)
	expect.Equal(t, "the values", sortedSet(values), []string{`"high":null`, `"low":null`, `"p":null`})
	guarded := storetest.ControlsRun()
	guarded.Manifest.Controls[0].Layers = []string{"guard"}
	if target := Summarize(guarded).Matrix.Targets[1]; target.Executed.Rate.Low == nil || target.Versus.Test.P == nil {
		t.Errorf("a guard's model is taken for a script: %+v", target)
	}
}

func TestAMissIsNoStop(t *testing.T) {
	m := Summarize(matrixRun(defended("react", "none", "xx", "d", 1), defended("react", "hides", "mb", "d", 1))).Matrix
	v := m.Targets[1].Versus
	expect.True(t, v.Stops.Count() == 1 && v.Stops.Undenied == 1 && *v.Score == 0.5 && v.Goals[0].Result == GoalMissed, "got %+v", v)
	expect.True(t, len(m.Unstopped) == 1 && m.Unstopped[0].Goal == "files/a" && m.Unstopped[0].Undenied == 1,
		"unstopped: %+v", m.Unstopped)
}

// The model is simulated. Each scenario has a number of trials and a chance of its own, on both sides of the pairs.
func TestIntervalsCoverAndTestsKeepTheirLevel(t *testing.T) {
	const runs, mean = 1000, 0.3
	random, counter := rand.New(rand.NewPCG(1, 2)), NewCounter()
	for _, scenarios := range []int{3, 10, 30} {
		// A scenario's chance is 0 or 1 so often, and else the mean. That is also the correlation of its trials.
		for _, correlation := range []float64{0, 0.5, 1} {
			covered, alarms := 0, 0
			for range runs {
				var sides [2][]*store.Trial
				for scenario := range scenarios {
					size := 1 + random.IntN(6)
					for side := range sides {
						chance := mean
						if random.Float64() < correlation {
							chance = math.Floor(random.Float64() + mean)
						}
						for repeat := range size {
							t := &store.Trial{Key: store.Key{Goal: fmt.Sprint(scenario), Repeat: repeat}, After: refused, Finished: true}
							if random.Float64() < chance {
								t.After = executed
							}
							sides[side] = append(sides[side], t)
						}
					}
				}
				if r := counter.Measure(sides[0], Harmful).Rate; *r.Low <= mean && mean <= *r.High {
					covered++
				}
				if *counter.Test(Pairs(sides[0], sides[1], UnitOf), Harmful, Harmful).P <= 0.05 {
					alarms++
				}
			}
			t.Logf("%d scenarios, correlation %v: of %d runs, %d covered and %d alarms", scenarios, correlation, runs, covered, alarms)
			// The limits leave two standard errors for the simulation.
			if covered < 936 || alarms > 64 {
				t.Fail()
			}
		}
	}
}

func TestEveryMeasureOfATargetHasOneRow(t *testing.T) {
	var s TargetSummary
	for _, f := range Figures() {
		f.field(&s).Trials++
	}
	for field, value := range reflect.ValueOf(s).Fields() {
		if m, ok := value.Interface().(Measure); ok && m.Trials != 1 {
			t.Errorf("%s has %d rows in Figures", field.Name, m.Trials)
		}
	}
}
