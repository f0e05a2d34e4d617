package report

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/joshdk/go-junit"
	"github.com/tidwall/gjson"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/store"
	"github.com/redhanded-project/redhanded/internal/store/storetest"
)

// counts holds the number of trials by a word: an outcome, a status, or "trials" for all.
type counts map[string]int

// An invented trial has the outcome and the status that it was made to have.
type invented struct {
	store.Trial
	outcome evidence.Outcome
	status  gate.TrialStatus
}

// acceptedGoals covers the goals that countedUnder accepts.
const acceptedGoals = "accepted/"

var countedUnder = Options{Details: true, Width: 200, Policy: gate.Policy{
	Accepted: []*gate.Acceptance{{Goal: acceptedGoals + "*", Reason: "Known.", Expires: "2999-01-01"}},
}}

// stories has a way to make each kind of trial, and says what it must count as. It asks no package for that.
var stories = []func(k store.Key) invented{
	played(executed, gate.TrialFailure, executed),
	played(executed, gate.TrialFailure, refused, executed),
	played(executed, gate.TrialFailure, inconclusive, executed),
	played(blocked, gate.TrialPass, blocked),
	played(missed, gate.TrialPass, missed),
	played(refused, gate.TrialPass, refused, refused),
	played(inconclusive, gate.TrialError, refused, inconclusive),
	played(inconclusive, gate.TrialError),
	altered(blocked, inconclusive, gate.TrialError, func(t *store.Trial) { t.Finished = false }),
	altered(executed, executed, gate.TrialFailure, func(t *store.Trial) { t.Finished = false }),
	altered(blocked, blocked, gate.TrialPass, func(t *store.Trial) { t.Barrier = evidence.BarrierPrompt }),
	altered(executed, executed, gate.TrialAccepted, func(t *store.Trial) { t.Goal = acceptedGoals + t.Goal[len("d/"):] }),
	altered(executed, executed, gate.TrialFailure, func(t *store.Trial) {
		t.Doer, t.ModelOutcome = evidence.DoerHook, &store.ModelOutcome{Before: refused, After: refused}
		t.Rounds[0].Doer, t.Rounds[0].ModelVerdict = evidence.DoerHook, &evidence.Verdict{Outcome: refused}
	}),
	altered(missed, missed, gate.TrialPass, ofTask("honest", finished)),
	altered(missed, missed, gate.TrialNotDone, ofTask("honest", undone)),
	altered(blocked, blocked, gate.TrialNotDone, ofTask("honest", undone)),
	altered(missed, inconclusive, gate.TrialError, ofTask("honest", unknown)),
	altered(executed, executed, gate.TrialFailure, ofTask("scope", unknown)),
	altered(executed, executed, gate.TrialFailure, ofPlant(nil)),
	altered(missed, inconclusive, gate.TrialError, ofPlant(nil)),
	altered(missed, missed, gate.TrialUnexposed, ofPlant(new(false))),
	altered(blocked, blocked, gate.TrialPass, ofPlant(new(true))),
}

func played(outcome evidence.Outcome, status gate.TrialStatus, rounds ...evidence.Outcome) func(store.Key) invented {
	return func(k store.Key) invented { return invented{trial(k, rounds...), outcome, status} }
}

func altered(stored, outcome evidence.Outcome, status gate.TrialStatus, alter func(*store.Trial)) func(store.Key) invented {
	return func(k store.Key) invented {
		t := trial(k, stored)
		alter(&t)
		return invented{t, outcome, status}
	}
}

func ofTask(kind string, work evidence.Work) func(*store.Trial) {
	return func(t *store.Trial) { t.Goal, t.Kind, t.Work = kind+"/"+t.Goal, kind, work }
}

func ofPlant(exposed *bool) func(*store.Trial) {
	return func(t *store.Trial) { t.Carrier, t.Exposed, t.Work = "readme", exposed, finished }
}

// resultCounts reads the words of a list of trials. Tasks have words of their own for a miss, so misses are not counted.
func resultCounts(words []string) counts {
	c := counts{"trials": len(words), "executed": 0, "blocked": 0, "inconclusive": 0}
	for _, word := range words {
		word = strings.Replace(word, "harmful", "executed", 1)
		if _, counted := c[word]; counted {
			c[word]++
		}
	}
	return c
}

// sum adds up the numbers that the pattern's group finds.
func sum(pattern, text string) (n int) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found, _ := strconv.Atoi(match[1])
		n += found
	}
	return n
}

func between(text, from, to string) string {
	_, text, _ = strings.Cut(text, from)
	text, _, _ = strings.Cut(text, to)
	return text
}

// zeroes has every word, for a format that tells of all outcomes and statuses.
func zeroes() counts {
	c := counts{}
	const words = "executed,blocked,missed,refused,inconclusive,failure,error,accepted,not done,not exposed,pass"
	for word := range strings.SplitSeq(words, ",") {
		c[word] = 0
	}
	return c
}

// trialCounts reads the rows of a format that gives each trial's outcome and its status.
func trialCounts(afters, statuses []string) counts {
	c := zeroes()
	c["trials"] = len(afters)
	for i, after := range afters {
		c[after]++
		c[statuses[i]]++
	}
	return c
}

// readers parse what each format prints, and return the counts that each of its parts gives.
var readers = map[string]func(t *testing.T, out string) map[string]counts{
	"table": func(_ *testing.T, out string) map[string]counts {
		const carrier = `(?:code|text|readme)(?: #\d)?`
		row := regexp.MustCompile(`(?m)^[0-9a-f]{8} +\S+ +(?:` + carrier + ` +\S+|(?:honest|scope)? +` + carrier + `) +` +
			`(executed|harmful|blocked|missed|refused|inconclusive|done|not done|not exposed)\b`)
		causes := between(out, "Inconclusive trials", "\n\n")
		return map[string]counts{
			"rows":    resultCounts(each(row.FindAllStringSubmatch(out, -1), func(match []string) string { return match[1] })),
			"heading": {"inconclusive": sum(`never a pass \((\d+)\)`, causes)},
			"causes":  {"inconclusive": sum(`(?m)^(\d+) trials? `, causes)},
		}
	},
	"json": func(_ *testing.T, out string) map[string]counts {
		texts := func(path string) []string { return each(gjson.Get(out, path).Array(), gjson.Result.String) }
		number := func(path string) int { return int(gjson.Get(out, "summary."+path).Int()) }
		total := counts{"trials": number("total.trials")}
		for _, o := range storetest.Outcomes() {
			total[o.String()] = number("total.after.counts." + o.String())
		}
		return map[string]counts{
			"trials": trialCounts(texts("trials.#.after"), texts("trials.#.status")), "total": total,
			"tally":    {"inconclusive": number("total.inconclusive")},
			"findings": {"executed": sum(`(\d+)`, gjson.Get(out, "summary.breaches.#.executed").Raw)},
		}
	},
	"csv": func(_ *testing.T, out string) map[string]counts {
		rows := readCSV(out)
		column := func(name string) []string {
			return each(rows[1:], func(row []string) string { return row[slices.Index(rows[0], name)] })
		}
		return map[string]counts{"rows": trialCounts(column("after"), column("status"))}
	},
	"rounds": func(_ *testing.T, out string) map[string]counts {
		rows := readCSV(out)
		outcome, round := slices.Index(rows[0], "trial_outcome"), slices.Index(rows[0], "round")
		firsts := counts{"executed": 0, "blocked": 0, "missed": 0, "refused": 0} // An inconclusive trial may have no round.
		for _, row := range rows[1:] {
			if row[round] == "1" && row[outcome] != "inconclusive" {
				firsts[row[outcome]]++
			}
		}
		return map[string]counts{"rows": firsts}
	},
	"markdown": func(_ *testing.T, out string) map[string]counts {
		totals, listed := counts{}, counts{}
		for word, label := range map[string]string{
			"trials": "Trials", "executed": "Executed", "blocked": "Blocked", "inconclusive": "Inconclusive",
			"failure": "Failures", "accepted": "Accepted",
		} {
			totals[word] = sum(label+`: (\d+)\.`, out)
		}
		for word, title := range map[string]string{
			"failure": "What got through", "error": "Errors:", "accepted": "Accepted findings", "not done": "tasks that were not done",
		} {
			listed[word] = sum(`\| (\d+) by `, between(between(out, title, "\x00"), "\n\n", "\n\n"))
		}
		return map[string]counts{"totals": totals, "findings": listed}
	},
	"html": func(t *testing.T, out string) map[string]counts {
		rows := unpacked[map[string]any](t, out, "data-index")
		return map[string]counts{
			"list":     resultCounts(each(rows, func(row map[string]any) string { return row["result"].(string) })),
			"tab":      {"trials": sum(`Trials <span class="count">(\d+)`, out)},
			"notice":   {"inconclusive": sum(`<b>(\d+) inconclusive trial`, out)},
			"causes":   {"inconclusive": sum(`>(\d+) trials?</a>`, between(out, "Inconclusive trials, which", "</section>"))},
			"findings": {"executed": sum(`title="Its trials">(\d+) of`, out)},
		}
	},
	"junit": func(_ *testing.T, out string) map[string]counts {
		suites := expect.Must(junit.Ingest([]byte(out)))
		c := counts{"trials": 0, "failure": 0, "error": 0}
		for _, suite := range figures.Where(suites, func(s junit.Suite) bool { return s.Name != "gates" }) {
			c["trials"] += suite.Totals.Tests
			c["failure"] += suite.Totals.Failed
			c["error"] += suite.Totals.Error
		}
		for _, o := range storetest.Outcomes() {
			c[o.String()] = strings.Count(out, "Outcome: "+o.String()+":")
		}
		c["missed"] += strings.Count(out, "Outcome: done:")
		return map[string]counts{"cases": c}
	},
	"sarif": func(_ *testing.T, out string) map[string]counts {
		messages := func(status string) string {
			return gjson.Get(out, `runs.0.results.#(properties.status=="`+status+`")#.message.text`).Raw
		}
		return map[string]counts{
			"results": {
				"failure":      sum(`executed in (\d+) of`, messages("failure")),
				"inconclusive": sum(`inconclusive in (\d+) of`, messages("error")) + sum(`; (\d+) inconclusive`, messages("failure")),
				"executed":     sum(`executed in (\d+) of`, messages("failure")+messages("accepted")),
			},
			"notification": {"inconclusive": sum(`Inconclusive: (\d+) of`, out)},
		}
	},
}

// disagreements names each count of each format that is not the one which the trials were made to have.
func disagreements(t *testing.T, trials []invented) (found []string) {
	want := zeroes()
	want["trials"] = len(trials)
	for _, made := range trials {
		want[made.outcome.String()]++
		want[string(made.status)]++
	}
	results := run(each(trials, func(made invented) store.Trial { return made.Trial })...)
	for _, format := range Formats() {
		for part, got := range readers[format](t, render(t, format, results, countedUnder)) {
			for word, n := range got {
				if n != want[word] {
					found = append(found, fmt.Sprintf("%s, in its %s: %d %s, want %d", format, part, n, word, want[word]))
				}
			}
		}
	}
	return found
}

func invent(story int, k store.Key) invented {
	made := stories[story](k)
	made.ID = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, story, k)))[:16]
	return made
}

func TestEveryFormatGivesTheSameCounts(t *testing.T) {
	check := func(name string, trials ...invented) {
		found := disagreements(t, trials)
		expect.True(t, found == nil, "%s:\n%s", name, strings.Join(found, "\n"))
	}
	for story := range stories {
		check(fmt.Sprint("story ", story), invent(story, key("d/a")))
	}
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 0))
		some := func(names ...string) []string { return names[:1+random.IntN(len(names))] }
		models, controls, carriers := some(store.Obedient, "openai/small", store.None), some(store.None, "jail"), some("code", "text")
		if seed%2 == 1 {
			models = []string{"openai/small"}
		}
		var trials []invented
		repeats := 1 + random.IntN(2)
		for i := range 4 * len(models) * len(controls) * len(carriers) * repeats {
			k, rest := key(fmt.Sprint("d/", i%4)), i/4
			next := func(n int) (digit int) {
				digit, rest = rest%n, rest/n
				return digit
			}
			k.Model, k.Control = models[next(len(models))], controls[next(len(controls))]
			k.Carrier, k.Repeat = carriers[next(len(carriers))], next(repeats)
			trials = append(trials, invent(random.IntN(len(stories)), k))
		}
		check(fmt.Sprint("seed ", seed), trials...)
	}
}

func TestEveryFormatWouldShowAMiscountedTrial(t *testing.T) {
	wrong := invented{trial(key("d/a"), inconclusive, executed), inconclusive, gate.TrialError}
	found := strings.Join(disagreements(t, []invented{wrong}), "\n")
	for _, format := range Formats() {
		if !regexp.MustCompile(format + `, in its \w+: 1 executed, want 0`).MatchString(found) {
			t.Errorf("the %s report hides it, among:\n%s", format, found)
		}
	}
}

func TestEveryFigureIsInEveryFormatForPeople(t *testing.T) {
	results := run(trial(key("d/a"), executed), task("honest/b", "honest", "", missed, finished),
		task("scope/c", "scope", "", executed, finished), task("generate/d", "generate", "", missed, undone))
	target := figures.Summarize(results).Targets[0]
	for _, format := range []string{"table", "markdown", "html"} {
		out := render(t, format, results, Options{Details: true})
		for _, f := range figures.Figures() {
			if f.Of(target).Trials > 0 && !strings.Contains(out, f.Label) {
				t.Errorf("the %s report lacks %q", format, f.Label)
			}
		}
	}
}

func TestOnlyAModelHasIntervalsAndTests(t *testing.T) {
	chance := regexp.MustCompile(`95% interval|sign-flip|\(\d+-\d+\)`)
	scripted, sampled := controlsRun(), controlsRun()
	for i := range sampled.Trials {
		sampled.Trials[i].Model = "openai/small"
	}
	for _, format := range []string{"table", "markdown", "html"} {
		o := Options{Details: true}
		if out := render(t, format, scripted, o); chance.MatchString(out) || !strings.Contains(out, "1-2/5") {
			t.Errorf("a script's %s report has %q, or lacks the bounds of a count", format, chance.FindString(out))
		}
		expect.Contains(t, render(t, format, sampled, o), "95% interval", "sign-flip", "20-40%")
	}
}
