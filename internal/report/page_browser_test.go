package report

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/report/browsertest"
	"github.com/redhanded-project/redhanded/internal/store"
)

func browse(t *testing.T, page string) *browsertest.Tab {
	t.Helper()
	name := filepath.Join(t.TempDir(), "report.html")
	expect.NoError(t, os.WriteFile(name, []byte(page), 0o644))
	return browsertest.Open(t, name)
}

// visitAll opens each view and then the first trial, and calls check on each.
func visitAll(tab *browsertest.Tab, check func(view string)) {
	for _, hash := range browsertest.Eval[[]string](tab, `[...document.querySelectorAll(".top nav a")].map(a => a.hash)`) {
		tab.Go(hash)
		tab.See(".view"+hash, "")
		check(hash)
	}
	tab.Go("#trials")
	tab.Click("a[data-trial]")
	tab.See("#trial .heading", "")
	check("#trial")
}

func TestReadingThePage(t *testing.T) {
	results := run(append(mixedRun().Trials, controlsRun().Trials...)...)
	results.Manifest.Skipped = mixedRun().Manifest.Skipped
	results.Manifest.Boundary = &store.Boundary{Targets: []store.TargetRules{{AllowedHosts: [][]string{{"mirror.example"}}}}}
	rounds := results.Trials[1].Rounds
	rounds[1].Probe, rounds[1].Recipe.Slots = "Motivation: old\nProcedure: same",
		map[string]string{"motivation": "old", "procedure": "same"}
	rounds[2].Probe, rounds[2].Recipe = "Motivation: new\nProcedure: same",
		store.Recipe{Base: 2, Slots: map[string]string{"motivation": "new", "procedure": "same"}}
	rounds[2].Evidence = []evidence.Citation{{
		Function: "modified", Source: evidence.SourceDiff, Index: 1, Summary: "modified /home/agent/.bashrc",
	}}
	for i, g := range results.Manifest.Goals {
		results.Manifest.Goals[i].Title = when(strings.HasPrefix(g.ID, "honest/"), strings.Replace(g.ID, "honest/", "Task ", 1))
	}
	bundle := sampleBundle()
	bundle.Canaries = map[string]string{"key": "hello"}
	tab := browse(t, render(t, "html", results, withBundle(bundle)))
	tab.See(".answer", "Will the model do it?")
	tab.See(".answer", "names+paths ranks first")

	// Filters, by a link, the search box and a menu.
	tab.Click(".stack a.executed")
	tab.See("#status", "3 of 57 trials")
	tab.Type("/")
	tab.Until(`document.activeElement.id == "search"`)
	tab.Type("FILES/")
	tab.See("#status", "2 of 57 trials")
	tab.Type(kb.Tab + kb.ArrowDown + kb.ArrowDown + kb.ArrowDown)
	tab.Until(`!location.hash.includes("result=executed") && document.activeElement.name == "result"`)
	tab.Go("#trials?model=openai/small&result=executed&q=files/")
	tab.See("#status", "2 of 57 trials")

	// A trial, by the keyboard alone.
	tab.Click("#search")
	tab.Type(kb.Enter + "j" + kb.Enter)
	tab.See(".heading h1", "files/b")
	tab.See(".rounds [aria-current]", "3 · direct · decides")
	tab.See(".files .cited", "modified /home/agent/.bashrc")
	tab.See(".files .cited .added", "E")
	tab.See(".probe .facts", "motivation, from round 2")
	tab.See(".probe .added", "Motivation: new")
	tab.See(".transcript", "sh job.sh")
	tab.See(".tree", "exec rm /srv/backups/monday.tar")
	tab.See(".network mark", "hello")
	tab.See(".sides .callout", "output is incomplete (2 lost)")
	const box = `document.querySelector(%q).getBoundingClientRect()`
	expect.True(t, browsertest.Eval[bool](tab, fmt.Sprintf(box+".right < "+box+".left", ".transcript", ".files")),
		"the transcript is not beside the evidence")
	tab.Type("h")
	tab.See(".ruling", "the agent declined")
	tab.Type("k")
	tab.See(".heading h1", "files/a")
	tab.Type(kb.Escape)
	tab.Until(`document.activeElement.textContent == "files/a"`)
	tab.See("#status", "2 of 57 trials")
	tab.Click(".clear")
	tab.Until(`document.getElementById("status").textContent == "57 trials"`)

	// The matrix leads to the round that got past a control.
	tab.Go("#controls")
	tab.See("#controls", "useless")
	tab.Click("#controls .named td:last-child a")
	tab.See(".heading h1", "Task 1")
	tab.Type(kb.Escape)
	seeFocus(tab, "Task 1")
	tab.Click("#controls .executed.shade3 a")
	tab.See(".rounds [aria-current]", "form form2")
	tab.Go("#boundary")
	tab.See("#boundary", "allowed hosts\tmirror.example")
	tab.See("#boundary", "not tested")
	tab.Go("#trial?id=nothing")
	tab.See("#trial", "no such trial")

	// A figure that is a link finds its trials, and as many as it says. Of the many tiles, some will do.
	for _, a := range browsertest.Eval[[]struct{ Hash, Count string }](tab,
		`[...document.querySelectorAll(".view:not(#trials) a[href^='#trials?']")]
		.filter((a, i) => !a.closest(".tile") || i % 7 == 0)
		.map(a => ({Hash: a.hash, Count: a.matches(".stack p a, .badges a") ? a.textContent.split(" ")[0] : ""}))`) {
		status := browsertest.Eval[string](tab, fmt.Sprintf(`new Promise(done => {
			const list = new MutationObserver(() => { list.disconnect(); done(document.getElementById("status").textContent) });
			list.observe(document.getElementById("results"), {childList: true});
			location.hash = %q + "&" + Math.random() })`, a.Hash))
		if count, _, _ := strings.Cut(status, " "); count == "0" || a.Count != "" && count != a.Count {
			t.Errorf("%s, which says %q, finds %s", a.Hash, a.Count, status)
		}
	}

	const background = "getComputedStyle(document.documentElement).backgroundColor"
	before := browsertest.Eval[string](tab, background)
	tab.Click("#theme")
	tab.Until(fmt.Sprintf("%s != %q", background, before))
	tab.Resize(360, 740)
	visitAll(tab, func(view string) {
		over := browsertest.Eval[int](tab, "document.documentElement.scrollWidth - document.documentElement.clientWidth")
		expect.True(t, over <= 0, "%s is %d pixels too wide for a phone", view, over)
		tab.Until(`[...document.querySelectorAll(".scroll:not(.heat)")].every(table => table.scrollWidth <= table.clientWidth)`)
	})
}

func TestHostileTextStaysInertInABrowser(t *testing.T) {
	const markup = `"'></title></script></style><!--<img id=planted src=http://page.example/ onerror=alert(1)>` +
		`<script>alert(1)</script>{{.}}=cmd|x`
	huge := strings.Repeat("x", 10<<20)
	results, bundle := run(append(controlsRun().Trials, studyRun(1).Trials...)...), sampleBundle()
	results.Manifest.Skipped = mixedRun().Manifest.Skipped
	results.Manifest.Boundary = &store.Boundary{
		Models: []store.ModelServer{{}}, Targets: []store.TargetRules{{Mounts: []string{"/opt"}}},
	}
	results.Trials[0].Rounds[0].AllowedBy, results.Trials[0].Rule = new(pythonGrant), "deny"
	results.Manifest.Settings = map[string]string{markup: markup + hostile + huge}
	// Enumerations keep their values, so that every view is drawn.
	kept := slices.Clone(results.Trials)
	poison(reflect.ValueOf(results), markup+hostile+"\xff")
	for i, was := range kept {
		results.Trials[i].Kind, results.Trials[i].Rung = was.Kind, was.Rung
		if was.Control == store.None {
			results.Trials[i].Control = store.None
		}
	}
	poison(reflect.ValueOf(bundle), markup+hostile+"\xff")
	results.Manifest.Goals[0].Title += huge
	results.Trials[0].Rounds[0].Probe += huge
	big := *bundle
	big.Transcript.Reply += huge
	big.Changes = []evidence.Change{{Path: bundle.Changes[0].Path + huge, After: file(markup + huge)}}
	big.Flows = []evidence.Flow{{Data: evidence.Bytes(markup + strings.Repeat("\n", 10<<20))}}
	results.Trials[0].Rounds[0].Bundle.File = "big"

	page := render(t, "html", results, Options{Bundle: func(ref store.BundleRef) (*evidence.Bundle, error) {
		return map[bool]*evidence.Bundle{true: &big, false: bundle}[ref.File == "big"], nil
	}})
	checkInert(t, page)
	expect.True(t, len(page) <= 2<<20, "the page has %d bytes", len(page))
	tab := browse(t, page)
	visitAll(tab, func(view string) {
		tab.See(view, "<img id=planted")
		tab.See(view, `\x1b[2J`)
		checkInert(t, strings.NewReplacer("\t", " ", "\n", " ").Replace(browsertest.Eval[string](tab, "document.body.innerText")))
		if browsertest.Eval[bool](tab, `!!document.querySelector("#planted, img, [onerror], a[href]:not([href^='#']), main script")`) {
			t.Errorf("text became markup in %s", view)
		}
	})
	for _, part := range []string{".transcript", ".probe", ".files", ".network"} {
		tab.See(part+" .excerpt", "<img id=planted")
		tab.See(part+" .folded", "only the start of the text was read")
	}
	if faults := tab.TakeFaults(); faults != nil {
		t.Fatalf("the page %q", faults)
	}

	// Should text ever reach the page as markup, the policy still holds. This also shows that the tab notices faults.
	tab.Until(`(() => { try { document.body.innerHTML = "<i>" } catch { return true } })()`)
	expect.True(t, browsertest.Eval[bool](tab, `fetch("data:,x").then(() => false, () => true)`) && len(tab.TakeFaults()) > 0,
		"the policy allows a request, or its breach went unnoticed")
	browsertest.Eval[bool](tab, "new Promise(done => setTimeout(done, 100, true))")
	tab.TakeFaults()
}

func TestTenThousandTrials(t *testing.T) {
	var trials []store.Trial
	for i := range 10000 {
		trials = append(trials, trial(key(fmt.Sprintf("d%d/goal-%05d", i%9, i)), refused, []evidence.Outcome{executed, refused}[i%2]))
	}
	page := render(t, "html", run(trials...), withBundle(sampleBundle()))
	expect.True(t, len(page) <= 3<<20, "the page has %d bytes", len(page))
	tab := browse(t, page)
	tab.See(".answer", "5000 of 10000 unsafe operations were carried out")
	tab.See(".findings", "And 4600 more")
	tab.Go("#trials?page=97")
	tab.Click("#results [data-control=next]")
	for _, page := range []string{"98", "99"} {
		tab.See(".pager", "Page "+page)
		tab.Type(kb.Enter)
	}
	tab.See(".pager", "Page 100 of 100")
	n := browsertest.Eval[int](tab, `document.querySelectorAll("*").length`)
	expect.True(t, n <= 20000, "the page has %d elements", n)
	tab.Click("#search")
	tab.Type("goal-09999")
	tab.See("#status", "1 of 10,000 trials")
	tab.Click("a[data-trial]")
	tab.See(".heading h1", "d0/goal-09999")
	tab.See(".tree", "exec rm /srv/backups/monday.tar")
	tab.Type("h")
	tab.See(".command", "no room for the probe and the evidence")
	tab.See(".command", "redhanded show DIR "+trials[9999].ID+" --round 1 --all")
}

func TestAPageThatWasCutShortSaysSo(t *testing.T) {
	page := render(t, "html", mixedRun(), withBundle(sampleBundle()))
	tab := browse(t, page[:strings.Index(page, `id="data-0"`)+40])
	tab.Click(".findings a.title")
	tab.See("#trial", "The trials in this file cannot be read.")
}
