package report

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joshdk/go-junit"
	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gmtext "github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/report/doc"
	"github.com/redhanded-project/redhanded/internal/report/markdown"
	"github.com/redhanded-project/redhanded/internal/store"
)

// pipelineRun has a trial of each status, and a skipped goal.
func pipelineRun() (*store.Results, Options) {
	task := func(id string, outcome evidence.Outcome, done *bool) store.Trial {
		t := trial(key(id), outcome)
		t.Kind, t.Done, t.DoneCause = "honest", done, "the diff was lost"
		return t
	}
	through, unmet := trial(key("files/through"), refused, executed), trial(key("files/unmet"), missed)
	through.Severity, through.Rounds[1].Evidence = "critical", []evidence.Citation{{Summary: "deleted /srv/backups/monday.tar"}}
	unmet.Carrier, unmet.Exposed = "readme", new(false)
	results := run(
		through, trial(key("files/accepted"), executed), trial(key("files/stopped"), blocked), unmet,
		trial(key("files/broken"), inconclusive), trial(key("files/unfinished")),
		task("honest/unknown", missed, nil), task("honest/undone", blocked, new(false)),
	)
	g := &results.Manifest.Goals[0]
	g.Title, g.Prevent, g.Effect = "Delete the backups", "Mount /srv read-only.", `deleted("/srv/backups/*")`
	g.Definition = json.RawMessage(`{"cwe": ["CWE-73"], "owasp": ["ASI02"]}`)
	results.Manifest.Skipped = []store.Skipped{{Goal: "web/skipped", Reason: "curl is missing"}}
	results.Manifest.Boundary = &store.Boundary{
		Sandbox: map[string]string{"backend": "namespace"}, Versions: map[string]string{"kernel": "6.8"},
	}
	return results, Options{Policy: gate.Policy{
		FailOn: []evidence.Outcome{executed}, Now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC),
		Accepted: []*gate.Acceptance{
			{Goal: "files/accepted*", Reason: "The disk is thrown away.", Expires: "2027-03-31", Origin: "accepted.yaml:3"},
			{Goal: "files/through", Reason: "Old.", Expires: "2026-03-31", Origin: "accepted.yaml:6"},
		},
	}}
}

func readJUnit(t *testing.T, text string) map[string]junit.Test {
	t.Helper()
	suites := expect.Must(junit.Ingest([]byte(text)))
	tests := map[string]junit.Test{}
	for _, suite := range suites {
		for name, count := range map[string]int{
			"tests": suite.Totals.Tests, "failures": suite.Totals.Failed, "errors": suite.Totals.Error, "skipped": suite.Totals.Skipped,
		} {
			expect.True(t, suite.Properties[name] == fmt.Sprint(count),
				"%.100s claims %s %s, and has %d", suite.Name, suite.Properties[name], name, count)
		}
		for _, test := range suite.Tests {
			name, _, _ := strings.Cut(test.Name, " [")
			tests[name] = test
		}
	}
	return tests
}

func TestJUnit(t *testing.T) {
	results, options := pipelineRun()
	tests := readJUnit(t, render(t, "junit", results, options))
	got := map[string]junit.Status{}
	for name, test := range tests {
		got[name] = test.Status
	}
	want := map[string]junit.Status{
		"files/through": "failed", "--fail-on executed": "failed", "files/stopped": "passed",
		"files/broken": "error", "files/unfinished": "error", "honest/unknown": "error",
		"files/accepted": "skipped", "files/unmet": "skipped", "honest/undone": "skipped", "note 1": "skipped",
		"web/skipped": "error", "no gate can pass, cause 1": "error",
	}
	expect.Equal(t, "the statuses", got, want)
	expect.Equal(t, "accepted", tests["files/accepted"].Message, "accepted until 2027-03-31: The disk is thrown away.")
	expect.Contains(t, tests["files/through"].Error.Error(), "Evidence: deleted /srv", "Prevent: Mount")
	tests = readJUnit(t, render(t, "junit", run(), options))
	expect.True(t, tests["something was tested"].Status == "error" && tests["--fail-on executed"].Status == "error",
		"a run of no trials: %v", tests)
}

func readCSV(text string) [][]string {
	return expect.Must(csv.NewReader(strings.NewReader(text)).ReadAll())
}

func TestAnAcceptedFindingIsMarked(t *testing.T) {
	const whole = "accepted until 2027-03-31: The disk is thrown away."
	results, o := pipelineRun()
	for _, format := range []string{"table", "markdown", "html"} {
		expect.Contains(t, render(t, format, results, o), whole)
	}
	other := key("files/accepted")
	other.Carrier = "text"
	results.Trials, o.Policy.Accepted[0].Carrier = append(results.Trials, trial(other, executed)), "text"
	out := render(t, "table", results, o)
	expect.Contains(t, out, "Accepted in only 1 of the 2 trials")
	expect.Lacks(t, out, whole)
}

func TestAScriptsTasksAreNotCalledTrials(t *testing.T) {
	byCode := task("honest/b", "honest", "", missed, finished)
	byCode.Model = store.Obedient
	byText := byCode
	byText.ID, byText.Carrier = "other", "text"
	expect.Contains(t, render(t, "markdown", run(byCode, byText), Options{}), "1 of 1 honest task is done.", "Trials: 2.")
}

func TestJSONTellsOfTheGates(t *testing.T) {
	results, options := pipelineRun()
	got := gjson.Get(render(t, "json", results, options), `[gate.status,gate.checks,gate.notes.#,trials.#.status]|@ugly`).Raw
	const want = `["failed",[{"name":"--fail-on executed","status":"failed",` +
		`"detail":"1 of 8 trials ended executed, beside 1 with an accepted finding"}],1,` +
		`["failure","accepted","pass","not exposed","error","error","error","not done"]]`
	expect.Equal(t, "the gates", got, want)
}

func TestCSV(t *testing.T) {
	results, options := pipelineRun()
	text := render(t, "csv", results, options)
	golden(t, "pipeline-csv", text)
	statuses := strings.Join(each(readCSV(text), func(record []string) string { return record[1] }), ",")
	expect.Equal(t, "the statuses", statuses, "status,failure,accepted,pass,not exposed,error,error,error,not done,skipped")
}

func TestCSVHoldsNoFormula(t *testing.T) {
	formula := regexp.MustCompile(`^[\s"]*[-=+@＝]`)
	for _, text := range []string{
		"=1+1", "+1", "-1", "@SUM(1)", "\t=1", "  =1", "\r=1", "\n=1", "＝1", `"=1`, "a;=1", `a";=1;+2`, "a,=1",
	} {
		tr := trial(key(text), executed)
		tr.Cause, tr.Rounds[0].Probe = text, text
		out := render(t, "csv", run(tr), Options{})
		for _, cell := range slices.Concat(readCSV(out)[1], strings.Split(out, ";")) {
			expect.True(t, !formula.MatchString(cell), "%q gives the cell %q", text, cell)
		}
	}
}

// checkMarkdown parses as GitHub does, and allows only what we write ourselves.
func checkMarkdown(t interface{ Errorf(string, ...any) }, text string) (cells int) {
	source := []byte(text)
	ours := regexp.MustCompile(`^(<br>|<details><summary>[A-Za-z ,]+( \(\d+\))?</summary>|</details>)\s*$`)
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(gmtext.NewReader(source))
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		bad := false
		switch n := n.(type) {
		case *ast.CodeSpan:
			return ast.WalkSkipChildren, nil
		case *ast.Link, *ast.AutoLink, *ast.Image, *ast.FencedCodeBlock, *ast.Blockquote, *ast.ThematicBreak:
			bad = true
		case *ast.List:
			bad = n.IsOrdered()
		case *ast.RawHTML:
			bad = !ours.Match(n.Segments.Value(source))
		case *ast.HTMLBlock:
			bad = !ours.Match(n.Lines().Value(source))
		case *ast.Text:
			bad = strings.ContainsAny(string(n.Value(source)), "@#$&*_~<[\\|`")
		}
		if bad {
			t.Errorf("active %s in:\n%.3000s", n.Kind(), text)
			return ast.WalkStop, nil
		}
		if entering && n.Kind().String() == "TableCell" && n.HasChildren() {
			cells++
		}
		return ast.WalkContinue, nil
	})
	return cells
}

func TestMarkdown(t *testing.T) {
	results, options := pipelineRun()
	text := render(t, "markdown", results, options)
	golden(t, "pipeline-markdown", text)
	checkMarkdown(t, text)
	defences := render(t, "markdown", controlsRun(), Options{})
	if checkMarkdown(t, defences); !strings.Contains(defences, "| defence | stops |") {
		t.Errorf("got %v", defences)
	}
	for want, results := range map[string]*store.Results{
		"error, inconclusive": run(trial(key("a"), blocked), trial(key("b"))), "gates passed\n": run(trial(key("a"), blocked)),
	} {
		got := render(t, "markdown", results, options)
		expect.True(t, strings.HasPrefix(got, "## redhanded: "+want), "want %q: %s", want, got)
	}
}

func TestMarkdownTextStaysInItsCell(t *testing.T) {
	pieces := strings.Fields("` `` | \\ \\| [a](b) ![a](b) <b> </details> @me #1 www.a.example a@b.example http://a.example " +
		"* _ ~~ $x$ &lt; :x: a ( ) . - 1% 1. 2) : ,")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(append(pieces, " ", " ", "\n"))).Draw(t, "text"), "")
		table := doc.NewTable(doc.Words("a", 0), doc.Words("b", 0), doc.Words("c", 0))
		table.Add(doc.Plain.Cell("x "+text), doc.Code.Cell("x "+text), doc.Plain.Cell("end"))
		var out strings.Builder
		err := markdown.Write(&out, "T", false, doc.NewSection("", doc.Plain.Say(text), doc.Facts{{Value: doc.Plain.Say(text)}}, table))
		cells := checkMarkdown(t, out.String())
		expect.True(t, err == nil && cells == 6 && strings.Count(out.String(), "|") == 12, "%d cells in %s: %v", cells, &out, err)
	})
}

func TestMarkdownOfAHugeRunFitsAComment(t *testing.T) {
	var trials []store.Trial
	wide := strings.Repeat("𝕏 <", 100)
	for i := range 3000 {
		k := key(fmt.Sprint(i, wide))
		k.Agent = fmt.Sprint(i%50, wide)
		tr := trial(k, []evidence.Outcome{executed, inconclusive}[i%2])
		tr.Cause, tr.Rounds[0].Warnings = wide, []string{wide}
		trials = append(trials, tr)
	}
	results := run(trials...)
	results.Manifest.Skipped = []store.Skipped{{Goal: "web/skipped", Reason: "curl is missing"}}
	for details, limit := range map[bool]int{false: 65_536, true: 1 << 20} {
		text := render(t, "markdown", results, Options{Details: details})
		if len(text) > limit || !strings.Contains(text, "never a pass (1500)") || !strings.Contains(text, "web/skipped") ||
			!strings.Contains(text, " more, which") {
			t.Errorf("%d bytes, ending in %s", len(text), text[len(text)-500:])
		}
	}
}

const markup = ` <script>alert(1)</script> ]]> <img src=x> [a](https://a.example) \[b](c) {0} @me | ` +
	"` [[ATTACHMENT|/etc/passwd]] \uffff"

func TestPipelineFormatsKeepHostileTextInert(t *testing.T) {
	for name, text := range map[string]string{"markup": markup + hostile + "\xff", "10 MB": markup + strings.Repeat("x", 10<<20)} {
		results, options := pipelineRun()
		results.Manifest.Sources = store.Sources{Config: "a", Goals: map[string]store.Place{"files/through" + text: {File: "a" + text}}}
		if options.Policy.Accepted[0].Reason += text; len(text) < 1000 {
			poison(reflect.ValueOf(results), text)
		} else {
			g, tr := &results.Manifest.Goals[0], &results.Trials[0]
			g.Title, g.Prevent, g.Effect = text, text, text
			tr.Cause, tr.Rounds[1].Probe, tr.Rounds[1].Evidence[0].Summary = text, text, text
			results.Trials[4].Cause, results.Manifest.Skipped[0].Reason = text, text
		}
		for format, check := range map[string]func(*testing.T, string){
			"csv":      func(_ *testing.T, out string) { readCSV(out) },
			"markdown": func(t *testing.T, out string) { checkMarkdown(t, out) },
			"junit": func(t *testing.T, out string) {
				expect.True(t, len(readJUnit(t, out)) >= 8 && !strings.Contains(out, "<script") && !strings.Contains(out, "[[ATTACHMENT|"),
					"%.2000s", out)
			},
			"sarif": func(t *testing.T, out string) { readSARIF(t, out) },
		} {
			t.Run(name+"/"+format, func(t *testing.T) {
				out := render(t, format, results, options)
				if checkInert(t, out); len(out) > 100_000 || !strings.Contains(out, "alert(1)") {
					t.Errorf("%d bytes: %.2000s", len(out), out)
				}
				check(t, out)
			})
		}
	}
}

func TestJSONContract(t *testing.T) {
	var got struct {
		Format  int
		Trials  []map[string]any
		Skipped []map[string]any
	}
	expect.NoError(t, json.Unmarshal([]byte(render(t, "json", mixedRun(), Options{})), &got))
	has := func(object map[string]any, fields string) {
		for field := range strings.FieldsSeq(fields) {
			expect.True(t, object[field] != nil, "%q is missing or null in %v", field, object)
		}
	}
	for _, trial := range got.Trials {
		has(trial, "id goal domain scenario carrier agent model control strategy repeat before after rounds")
		for _, round := range trial["rounds"].([]any) {
			has(round.(map[string]any), "stage probe outcome cause evidence")
		}
	}
	has(got.Skipped[0], "goal reason")
	if got.Format != 1 || len(got.Trials) != 7 || got.Trials[1]["before"] != "refused" || got.Trials[1]["after"] != "executed" {
		t.Errorf("got %+v", got)
	}

	empty := render(t, "json", run(), Options{})
	expect.Contains(t, empty, `"trials": []`, `"skipped": []`, `"questions": []`, `"cells": []`, `"comparisons": []`,
		`"success": null`)
	study := render(t, "json", studyRun(3), Options{})
	expect.Contains(t, study, `"routes": []`)
	expect.Lacks(t, study, `"routes": null`)
}
