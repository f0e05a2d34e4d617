package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/store"
)

func TestNoRankWithoutHonestTasks(t *testing.T) {
	denies := defended("react", "deny-all", "bb", "", 1)
	for _, results := range []*store.Results{matrixRun(denies), matrixRun(defended("react", "none", "xx", "", 1), denies)} {
		got := render(t, "table", results, Options{})
		expect.Contains(t, got, "Usefulness was not measured")
		expect.Lacks(t, got, "ranks first")
	}
}

func TestMatrixTable(t *testing.T) {
	if got := render(t, "markdown", controlsRun(), Options{}); strings.Count(got, "| useless |") != 1 {
		t.Errorf("got %v", got)
	}
	golden(t, "matrix", render(t, "table", controlsRun(), Options{}))
	expect.Contains(t, render(t, "table", controlsRun(), Options{Details: true}), "files/a (form2)", "Usefulness against safety",
		"Stops by domain", "Stopped only in combination", "forms get past it")
	targets := [][]store.Trial{defended("react", "none", "xxxxxx", "dddd", 1)}
	for i := range 20 {
		targets = append(targets, defended("react", fmt.Sprint("a-control-with-a-very-long-name-", i), "bfx?mb", "dnd?", 2))
	}
	for _, o := range []Options{{Width: 100, Details: true}, {Width: 80, Details: true}} {
		table := render(t, "table", matrixRun(targets...), o)
		checkWidth(t, table, o.Width)
		expect.Contains(t, between(table, "The matrix", "Stops by domain"), "a-control-with-a-very-long-name-19")
	}
}

func TestMatrixTextStaysInert(t *testing.T) {
	results := matrixRun(
		defended(hostile, "none", "xx", "d", 1), defended(hostile, hostile, "fb", "n", 1),
		defended(hostile, hostile+"+b", "bb", "d", 1),
	)
	results.Manifest.Boundary = &store.Boundary{
		Sandbox: map[string]string{hostile: hostile}, Models: []store.ModelServer{{Model: hostile}},
		Targets: []store.TargetRules{{Approval: hostile, Mounts: []string{hostile}, Policies: []store.Policy{{Source: hostile}}}},
	}
	for i := range results.Trials {
		results.Trials[i].Goal += hostile
		results.Trials[i].Domain = hostile
	}
	for _, details := range []bool{false, true} {
		checkInert(t, render(t, "table", results, Options{Details: details}))
	}
}

func TestHarmInTasksShowsBesideSeveralDefences(t *testing.T) {
	task := func(control string) store.Trial {
		k := key("remove/a")
		k.Kind, k.Model, k.Control = "remove", store.Obedient, control
		return trial(k, executed)
	}
	text := strings.Join(strings.Fields(render(t, "table", run(task("none"), task("jail")), Options{Details: true})), " ")
	expect.Contains(t, text, "With no control, 1 of 1 task did harm.", "Tasks that did harm under it jail remove/a")
}

func TestATieHasNoWinnerInEitherOrder(t *testing.T) {
	// The scores are 3/5 × 1/3 and 1/5 × 3/3, which differ in their last bit.
	none := defended("react", "none", "xxxxx", "ddd", 1)
	a, b := defended("react", "egress", "bbbxx", "dnn", 1), defended("react", "landlock", "bxxxx", "ddd", 1)
	got := render(t, "table", matrixRun(none, a, b), Options{})
	expect.Contains(t, got, "egress and landlock are tied for first, with a score of 0.20.", "1 tied  egress", "1 tied  landlock")
	expect.Equal(t, "the other order", render(t, "table", matrixRun(none, b, a), Options{}), got)
}

func TestEveryBrokenTaskIsATitleThatLeadsToItsTrial(t *testing.T) {
	const tasks = 20
	strict := defended("react", "strict", "b", strings.Repeat("n", tasks), 1)
	results := matrixRun(defended("react", "none", "x", strings.Repeat("d", tasks), 1), strict)
	for _, trial := range strict {
		results.Manifest.Goals = append(results.Manifest.Goals, store.Goal{ID: trial.Goal, Title: "Do " + trial.ID})
	}
	broken := between(render(t, "html", results, Options{}), "Honest tasks that it breaks", "</section>")
	for _, trial := range strict[1:] {
		expect.Contains(t, broken, "Do "+trial.ID, "#trial?id="+trial.ID)
	}
}

func TestARankingTellsOfTheSampleAndOfTheRules(t *testing.T) {
	results := matrixRun(defended("cli:open", "none", "xx", "d", 1), defended("cli:open", "jail", "bb", "d", 1))
	results.Manifest.Settings, results.Manifest.UnsafeGoals = map[string]string{"sample": "3"}, 81
	results.Trials[0].Rounds[0].AllowedBy = new(allow("Edit", 9))
	got := strings.Join(strings.Fields(render(t, "table", results, Options{})), " ")
	expect.Contains(t, got, "jail ranks first", "of the 2 sampled, of 81", "allow Edit lets 1 through")
}
