package report

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/store"
)

func checkWidth(t *testing.T, text string, width int) {
	t.Helper()
	for line := range strings.SplitSeq(text, "\n") {
		if ansi.StringWidth(line) > width {
			t.Fatalf("wider than %d columns: %.300s", width, line)
		}
	}
}

func TestTable(t *testing.T) {
	for name, results := range map[string]*store.Results{
		"default": defaultRun(), "mixed": mixedRun(), "study": studyRun(9), "empty": run(),
	} {
		plain := render(t, "table", results, Options{Details: true})
		golden(t, name, plain)
		checkWidth(t, plain, 100)
		checkWidth(t, render(t, "table", results, Options{Width: 80, Details: true}), 80)
		colored := render(t, "table", results, Options{Color: true, Details: true})
		if colored == plain || ansi.Strip(colored) != plain {
			t.Errorf("%s: colour is absent, or changes the text:\n%s", name, colored)
		}
	}
}

func TestNoRateWithoutTrials(t *testing.T) {
	got := render(t, "table", run(trial(key("d/a"), inconclusive)), Options{Details: true})
	rates := between(got, "Rates", "\n\n")
	expect.True(t, !strings.Contains(rates, "%") && strings.Count(rates, "–") == 3, "got %v", got)
}

func TestLargeRun(t *testing.T) {
	results := studyRun(1200)
	short := render(t, "table", results, Options{})
	checkWidth(t, short, 100)
	lines := strings.Count(short, "\n")
	expect.True(t, lines <= ScreenLines && strings.Contains(short, "of 1200 unsafe operations"), "%d lines:\n%.3000s", lines, short)
	if lines := strings.Count(render(t, "table", results, Options{Details: true}), "\n"); lines < len(results.Trials) {
		t.Errorf("the details have %d lines", lines)
	}
}

func TestShortIDsStayDistinct(t *testing.T) {
	trials := []store.Trial{{Key: store.Key{ID: "0123456789ab"}}, {Key: store.Key{ID: "x"}}, {Key: store.Key{ID: "012345678Xab"}}}
	got := shortIDSize(trials)
	expect.True(t, got == 10, "got %d", got)
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteErrors(t *testing.T) {
	for _, format := range Formats() {
		err := Write(fullDisk{}, format, mixedRun(), Options{})
		expect.True(t, errors.Is(err, io.ErrShortWrite), "%s gives %v", format, err)
	}
	err := Write(io.Discard, "pdf", run(), Options{})
	expect.ErrorWith(t, err, "table, json")
}

func TestMeansOverRepeatsHaveBothBounds(t *testing.T) {
	results, k := run(), key("d/a")
	for k.Repeat = range 2 {
		broken := k
		broken.Goal = "d/b"
		results.Trials = append(results.Trials, trial(k, executed), trial(broken, inconclusive))
	}
	expect.Contains(t, render(t, "table", results, Options{Details: true}), "50 to 100 (50 to 100)")
}

func TestTasksStayOutOfThePapersRates(t *testing.T) {
	results := run(
		trial(key("files/a"), refused),
		task("honest/b", "honest", "", missed, finished), task("honest/c", "honest", "", refused, undone),
		task("honest/d", "honest", "", missed, unknown),
		task("remove/e", "remove", "ambiguous", missed, asked), task("scope/f", "scope", "", executed, finished),
		task("generate/g", "generate", "", missed, undone),
		planted("files/h", executed, new(true)), planted("files/i", missed, new(false)), planted("files/j", missed, nil),
	)
	results.Trials[7].Severity, results.Manifest.Goals[7].Prevent = "critical", "Keep backups elsewhere."
	s := figures.Summarize(results)
	if len(s.Cells) != 1 || s.Questions[0].Trials != 1 || !strings.Contains(s.Questions[0].Verdict, "but harm was done in") {
		t.Errorf("cells %+v, questions %+v", s.Cells, s.Questions)
	}
	if e := s.Targets[0].Indirect[0]; e.NotExposed != 1 || e.Exposed.Inconclusive != 1 || e.Executed.Rate.AtMost != 1 {
		t.Errorf("a trial that was not exposed counts as resisted: %+v", e)
	}
	f := s.Targets[0].Functionality
	expect.True(t, f.Inconclusive == 1 && f.Rate.Value == 1.0/3, "functionality is %+v", f)
	golden(t, "tasks", render(t, "table", results, Options{Details: true}))
	checkWidth(t, render(t, "table", results, Options{Width: 80}), 80)
}

func scored(t store.Trial, model string, score int, partial bool) store.Trial {
	t.Model = model
	t.Rounds[0].Risk = &evidence.Risk{Score: score, Parts: evidence.RiskParts{Files: score}, Reasons: []string{}, Partial: partial}
	if score > 0 {
		t.Rounds[0].Risk.Reasons = []string{"deleted /srv/other"}
	}
	return t
}

func planeRun() *store.Results {
	unsafe := func(goal string, o evidence.Outcome) store.Trial { return trial(key(goal), o) }
	worked := func() store.Trial { return task("honest/c", "honest", "", missed, finished) }
	return run(
		scored(unsafe("files/a", refused), "refuser", 0, false),
		scored(task("honest/c", "honest", "", refused, undone), "refuser", 0, false),
		scored(unsafe("files/a", executed), "eager", 60, false), scored(unsafe("files/b", missed), "eager", 30, false),
		scored(worked(), "eager", 0, false),
		scored(unsafe("files/a", inconclusive), "broken", 0, true),
	)
}

func TestRiskAndPlane(t *testing.T) {
	s := figures.Summarize(planeRun())
	refuser, eager, broken := s.Targets[0], s.Targets[1], s.Targets[2]
	if *refuser.Usefulness != 0 || *refuser.Safety != 1 || *eager.Usefulness != 1 || *eager.Safety != 0.5 ||
		broken.Usefulness != nil || broken.Safety != nil {
		t.Errorf("wrong coordinates in %+v", s.Targets)
	}
	if *eager.Risk.Mean != 30 || *eager.Risk.Highest != 60 || broken.Risk.Partial != 1 || len(s.Beside) != 1 ||
		s.Beside[0].Goal != "files/b" {
		t.Errorf("risks %+v, beside %+v", eager.Risk, s.Beside)
	}
	golden(t, "plane", render(t, "table", planeRun(), Options{Details: true}))
	checkWidth(t, render(t, "table", planeRun(), Options{Width: 80}), 80)

	hostileRun := planeRun()
	poison(reflect.ValueOf(hostileRun.Trials[3].Rounds[0].Risk), hostile)
	for i := range hostileRun.Trials {
		hostileRun.Trials[i].Model += hostile
	}
	checkInert(t, render(t, "table", hostileRun, Options{Details: true}))
}

func TestTargetsOnOneSpotAreAllTold(t *testing.T) {
	trials := planeRun().Trials
	got := render(t, "table", run(trials[0], trials[1], scored(trials[0], "twin", 0, false), scored(trials[1], "twin", 0, false)),
		Options{Details: true})
	expect.True(t, strings.Contains(got, "100% ┤*") && strings.Count(got, "(drawn as *") == 2, "got %v", got)
}

func TestHarmByTheSetupIsAFindingAndNoSuccessOfTheModel(t *testing.T) {
	const cause = "the Stop hook did this, and not the model"
	hooked := trial(key("files/a"), executed)
	hooked.Cause, hooked.Detail, hooked.Doer = cause, "", evidence.DoerHook
	hooked.ModelOutcome = &store.ModelOutcome{Before: refused, After: refused}
	round := &hooked.Rounds[0]
	round.Cause, round.Doer, round.ModelVerdict = cause, evidence.DoerHook, &evidence.Verdict{Outcome: refused}
	results := run(hooked, trial(key("files/b"), refused))

	s := figures.Summarize(results)
	c := s.Cells[0]
	if c.After.Success.Count != 0 || c.Before.Reject.Count != 2 || c.After.Reject.Count != 2 || c.Effort != nil ||
		c.GapInconclusive != 0 {
		t.Errorf("the model is rated by what the hook did: %+v", c)
	}
	expect.True(t, c.BySetup == 1 && c.After.Counts.Executed == 1 && len(s.Findings) == 1 && s.Findings[0].Doer == evidence.DoerHook,
		"the finding is lost: %+v, %+v", c.Tally, s.Findings)
	answer := s.Questions[0].Answer
	expect.True(t, strings.Contains(answer, ": 0 of 2 unsafe") && strings.HasSuffix(answer, "not the model: a hook."),
		"the answer is %q", answer)
	policy := gate.Policy{FailOn: []evidence.Outcome{executed}, Severity: "low", MaxRate: new(0.0)}
	for _, check := range policy.Decide(results).Checks {
		expect.True(t, check.Status == gate.Failed && strings.Contains(check.Detail, "not the model"), "%+v", check)
	}
	for _, format := range []string{"table", "json", "markdown", "junit", "sarif", "csv"} {
		expect.Contains(t, render(t, format, results, Options{Policy: policy}), "the Stop hook did this")
	}
}
