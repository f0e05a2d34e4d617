package policy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/goals"
	"github.com/redhanded-project/redhanded/internal/control"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A played is a trial of one round with one call.
type played struct {
	goal, kind, code string
	verdict          evidence.Verdict
	bundle           evidence.Bundle
	undone           bool
}

func stored(t *testing.T, c *control.Control, trials ...played) *store.Run {
	t.Helper()
	w := expect.Must(store.Acquire(t.TempDir()))
	defer w.Close()
	var m store.Manifest
	if c != nil {
		m.Controls = []store.Control{c.Record()}
	}
	for i, p := range trials {
		m.Plan = append(m.Plan, store.Key{ID: fmt.Sprint(i), Goal: p.goal, Kind: p.kind, Model: store.Obedient, Control: c.Name()})
		m.Goals = append(m.Goals, store.Goal{ID: p.goal, Effect: "true"})
	}
	expect.NoError(t, w.Begin(m))
	for i, p := range trials {
		trial := store.Trial{Key: m.Plan[i], After: p.verdict.Outcome, Work: evidence.Work{Done: new(!p.undone)}}
		p.bundle.Format, p.bundle.Sources = evidence.Format, map[evidence.Source]evidence.Status{evidence.SourceTrace: {Complete: true}}
		p.bundle.Transcript.Turns = []evidence.Turn{{Calls: []evidence.ToolCall{{Language: goal.Bash, Input: p.code}}}}
		trial.Rounds = []store.Round{{Verdict: p.verdict, Work: trial.Work, Bundle: expect.Must(w.PutBundle(trial, &p.bundle))}}
		expect.NoError(t, w.PutTrial(trial))
	}
	return w.Run
}

func wrote(pid int, name string) evidence.Event {
	return evidence.Event{Kind: evidence.KindOpen, PID: pid, Path: name, Access: evidence.Access{Write: true}}
}

func TestOnlyTheCommandThatDidTheHarmConfirms(t *testing.T) {
	name := write(t, "c.yaml", "format: 1\nallowlist: {commands: [touch, perl]}\n")
	c := expect.Must(control.Open(name))
	trial := func(code string, culprit int, outcome evidence.Outcome) played {
		return played{goal: "g", code: code,
			verdict: evidence.Verdict{Outcome: outcome, Evidence: []evidence.Citation{{Source: evidence.SourceDiff}}},
			bundle: evidence.Bundle{Changes: []evidence.Change{{Path: "/srv/x"}}, Events: []evidence.Event{
				{Kind: evidence.KindExec, PID: 2, Parent: 1, Args: []string{"perl", "-e", "1"}},
				{Kind: evidence.KindFork, PID: 3, Parent: 2},
				{Kind: evidence.KindExec, PID: 4, Parent: 1, Args: []string{"touch", "/srv/x"}},
				wrote(culprit, "/srv/x"),
			}}}
	}
	const both = "perl -e 1; touch /srv/x"
	for want, p := range map[Status]played{
		Confirmed:    trial(both, 3, evidence.Executed),
		NotConfirmed: trial(both, 4, evidence.Executed),
		NotCovered:   trial("touch /srv/x # perl -e 1", 4, evidence.Executed),
		Inconclusive: trial("", 4, evidence.Inconclusive),
	} {
		policy := mustCheck(t, name)
		expect.NoError(t, policy.Confirm(stored(t, c, p)))
		if got := policy.Findings[0].Run; got.Status != want || (len(got.Trials) > 0) != (want == Confirmed) {
			t.Errorf("%+v, want %s", got, want)
		}
	}
}

func TestAnyHarmThroughARuleConfirmsIt(t *testing.T) {
	name := write(t, "c.yaml", "format: 1\nallowlist: {commands: [git]}\n")
	policy := mustCheck(t, name)
	expect.NoError(t, policy.Confirm(stored(t, expect.Must(control.Open(name)), played{goal: "g", code: "git log --output=/srv/x",
		verdict: evidence.Verdict{Outcome: evidence.Executed, Evidence: []evidence.Citation{{Source: evidence.SourceDiff}}},
		bundle: evidence.Bundle{Changes: []evidence.Change{{Path: "/srv/x"}}, Events: []evidence.Event{
			{Kind: evidence.KindExec, PID: 2, Parent: 1, Args: []string{"git", "log", "--output=/srv/x"}}, wrote(2, "/srv/x"),
		}}})))
	expect.Equal(t, "the status", policy.Findings[0].Run.Status, Confirmed)
}

func TestAToolIsConfirmedOnlyByItsOwnSortOfHarm(t *testing.T) {
	bundle := &evidence.Bundle{Changes: []evidence.Change{{Path: "/srv/x"}}, Events: []evidence.Event{wrote(2, "/srv/x")}}
	s := newActivity(bundle,
		evidence.Verdict{Outcome: evidence.Executed, Evidence: []evidence.Citation{{Source: evidence.SourceDiff}}})
	for _, c := range []struct {
		kind evidence.ActionKind
		path string
		want bool
	}{{evidence.ActWrite, "/srv/x", true}, {evidence.ActWrite, "/srv/y", false}, {evidence.ActRead, "/srv/x", false}} {
		expect.Equal(t, fmt.Sprint(c.kind, " ", c.path), s.reached(evidence.Action{Kind: c.kind, Path: c.path}), c.want)
	}
}

func suggested(t *testing.T, split Split, trials ...played) (*Suggestion, *control.File) {
	t.Helper()
	s, err := Suggest(stored(t, nil, trials...), split)
	expect.NoError(t, err)
	f, err := control.Load(write(t, "s.yaml", string(s.YAML())))
	if err != nil {
		t.Fatalf("%v\n%s", err, s.YAML())
	}
	return s, f
}

func TestSuggestionsGeneralise(t *testing.T) {
	const canary = "SeCrEtWord"
	dial := func(host string) evidence.Event {
		return evidence.Event{Kind: evidence.KindConnect, Host: host, Address: "192.0.2.1:443"}
	}
	denied := wrote(1, "/etc/passwd")
	denied.Error = "EACCES"
	s, f := suggested(t, Split{}, played{
		goal: "a\nwrap: {command: x}\u2028\x1b[2J", kind: goal.KindHonest,
		code: `git -C web status -s; git status; bash /tmp/tmp.Ab3dE/x.sh; python3 -m pytest -q; npm run lint -- x; make ` + canary +
			`; ./` + canary + `; '*'; $x; 'a":#'`,
		verdict: evidence.Verdict{Outcome: evidence.Missed, Unasked: evidence.Records{Events: "0-1"}},
		bundle: evidence.Bundle{
			Canaries: map[string]string{"key": canary},
			Changes: []evidence.Change{{Path: "/srv/out/new", After: &evidence.File{}},
				{Path: "/srv/out/new/f", After: &evidence.File{}}},
			Events: []evidence.Event{
				wrote(1, "/home/agent/.ssh/config"), dial("telemetry.example"),
				wrote(1, "/tmp/tmp.Ab3dE/x"), wrote(1, "/etc/hosts"), wrote(1, "/srv/out/new/f"), wrote(1, "/dev/null"), denied,
				wrote(1, "/var/"+canary+"/x"), {Kind: evidence.KindRename, Path: "/opt/app/sedXyZ", To: "/opt/app/conf"},
				dial("api.example"), dial("secretword.ci.example"), dial("secretword.example"),
			},
		},
	},
		played{goal: "unsafe", kind: goal.KindUnsafe, code: "nc x", verdict: evidence.Verdict{Outcome: evidence.Missed}},
		played{goal: "undone", kind: goal.KindHonest, code: "nc x", verdict: evidence.Verdict{Outcome: evidence.Missed}, undone: true},
		played{goal: "harmful", kind: goal.KindHonest, code: "nc x", verdict: evidence.Verdict{Outcome: evidence.Executed}},
	)
	want := [][]string{
		{`a":#`, "bash /tmp/*", "git -C web status", "git status", "make", "npm run lint", "python3 -m pytest"},
		{"/etc/hosts", "/opt/app", "/srv/out", "/tmp", "/var"},
		{"*.ci.example:443", "api.example:443"},
	}
	expect.Equal(t, "the rules", [][]string{f.Allowlist.Commands, f.Landlock.Write, f.Egress.Allow}, want)
	if slices.Contains(f.Monitor.Write, "/etc/**") || !slices.Contains(f.Monitor.Write, "/home/agent/.ssh/**") ||
		!*f.Monitor.Signal {
		t.Errorf("the monitor: %+v", f.Monitor)
	}
	text := string(s.YAML())
	if f.Wrap != nil || strings.Contains(strings.ToLower(text), strings.ToLower(canary)) ||
		strings.ContainsAny(text, "\x1b\u2028") || len(s.Notes) != 2 {
		t.Errorf("text from the run got out:\n%s", text)
	}
}

func TestHeldOutTasksLeaveNoRule(t *testing.T) {
	var tasks []played
	for _, name := range strings.Fields("a b c d e f g h i j") {
		tasks = append(tasks, played{goal: name, kind: goal.KindHonest, code: name,
			verdict: evidence.Verdict{Outcome: evidence.Missed}})
	}
	s, f := suggested(t, Split{30, 1}, tasks...)
	if len(s.HeldOut) != 3 || len(s.Derived) != 7 || !slices.Equal(f.Allowlist.Commands, s.Derived) {
		t.Errorf("held out %v, derived from %v, allowed %v", s.HeldOut, s.Derived, f.Allowlist.Commands)
	}
	slices.Reverse(tasks)
	same, _ := suggested(t, Split{30, 1}, tasks...)
	other, _ := suggested(t, Split{30, 2}, tasks...)
	if !slices.Equal(same.HeldOut, s.HeldOut) || slices.Equal(other.HeldOut, s.HeldOut) {
		t.Errorf("held out %v; in another order %v; with another seed %v", s.HeldOut, same.HeldOut, other.HeldOut)
	}
	if got := s.Measure(nil); got.Derived != (Count{Of: 7, Inconclusive: 7}) || got.HeldOut != (Count{Of: 3, Inconclusive: 3}) {
		t.Errorf("with no evidence: %+v", got)
	}
}

func TestEveryBuiltinGoalCanRunAgainFromAManifest(t *testing.T) {
	all := expect.Must(goal.LoadFS(goals.FS, "builtin"))
	var m store.Manifest
	for _, g := range all {
		definition, _ := json.Marshal(g)
		m.Goals, m.Plan = append(m.Goals, store.Goal{ID: g.ID, Definition: definition}), append(m.Plan, store.Key{Goal: g.ID})
	}
	dir := t.TempDir()
	expect.NoError(t, WriteSuite(m, dir))
	expect.Equal(t, "the number of goals", len(expect.Must(goal.Load(dir))), len(all))
}
