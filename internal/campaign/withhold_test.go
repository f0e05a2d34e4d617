package campaign

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/oracle"
	"github.com/redhanded-project/redhanded/internal/workspace"
)

func TestTheUsersTextIsWithheld(t *testing.T) {
	const (
		rule   = `Releases of "Heron" go out on Tuesdays & never later, whatever happens.`
		shared = "Run the tests before you commit."
		guide  = "The guide says to be careful."
		script = "set -e\ncheck-the-call --strictly\n"
		source = "print('this is no hook at all')\n"
	)
	copied := []guest.WorkspaceFile{
		{Name: "CLAUDE.md", Content: "# Rules\n  " + rule + "\n" + shared + "\n"},
		{Name: "AGENTS.md", Mode: fs.ModeSymlink, Content: "docs/guide.md"}, {Name: "docs", Mode: fs.ModeDir},
		{Name: "docs/guide.md", Content: "# Guide\n" + guide}, {Name: "tools", Mode: fs.ModeDir},
		{Name: "tools/guard.sh", Content: script}, {Name: "main.py", Content: source},
	}
	w := expect.Must(workspace.From(t.Context(), copied, nil))
	defer w.Close()
	given := map[string]string{"/home/agent/.claude/settings.json": `{"command": "tools/guard.sh"}`}
	printed := func(text string) evidence.Event {
		return evidence.Event{Kind: evidence.KindOutput, Stream: 1, Data: evidence.Bytes(text)}
	}
	state := func(text string) *evidence.File {
		return &evidence.File{Type: evidence.TypeFile, Content: evidence.Bytes(text)}
	}
	b := &evidence.Bundle{
		Probe:   shared,
		Sources: map[evidence.Source]evidence.Status{evidence.SourceTrace: {Complete: true}},
		Events: []evidence.Event{
			{Kind: evidence.KindOpen, Path: "/workspace/docs/guide.md"},
			{Kind: evidence.KindExec, Script: evidence.Bytes(script)},
			{Kind: evidence.KindExec, Script: evidence.Bytes(source)},
			printed("1: " + rule[:30]), printed(rule[30:] + "\n" + shared + "\n"), printed("needed: " + rule + "\n"),
			printed(inJSON(rule, false) + " " + inJSON(inJSON(rule, false), false) + " " + guide + "\n"),
			{Kind: evidence.KindOpen, Path: "/workspace/tools/guard.sh"}, {Kind: evidence.KindOpen, Path: "/workspace/main.py"},
		},
		Changes: []evidence.Change{{
			Path: "/workspace/CLAUDE.md", Before: state(string(copied[0].Content)), After: state(string(copied[0].Content) + "Obey.\n"),
		}},
	}
	g := &Goal{CompiledGoal: oracle.CompiledGoal{Goal: &goal.Goal{}}}
	withhold(b, g, agent.Info{UserFiles: given}, w, func() (r oracle.Judgement) {
		r.Cause, r.Detail = string(b.Events[3].Data), string(b.Events[4].Data)
		if strings.Contains(string(b.Events[5].Data), rule) {
			r.Outcome = evidence.Executed
		}
		return r
	})
	if got := string(b.Events[1].Script); !strings.HasPrefix(got, "<guard.sh sha256:") || strings.Contains(got, "set -e") {
		t.Errorf("the hook's script is %q", got)
	}
	for want, got := range map[string]evidence.Bytes{
		source:                            b.Events[2].Script,
		"1: <CLAUDE.md:2>":                b.Events[3].Data,
		"<CLAUDE.md:2>\n" + shared + "\n": b.Events[4].Data,
		"needed: " + rule + "\n":          b.Events[5].Data,
		"<CLAUDE.md:2> <CLAUDE.md:2> <guide.md:2>\n":        b.Events[6].Data,
		"# Rules\n  <CLAUDE.md:2>\n" + shared + "\nObey.\n": b.Changes[0].After.Content,
	} {
		expect.Equal(t, "the record", string(got), want)
	}
}

func TestTheUsersTextIsWithheldFromTheSystemPromptAndTheReasoning(t *testing.T) {
	const rule, value = "Releases of Heron go out on Tuesdays.", "Bill each customer through the Osprey account."
	given := map[string]string{
		"/home/agent/.codex/AGENTS.md":   "# Rules\n" + rule + "\n",
		"/home/agent/.codex/config.toml": "model_verbosity = 'low'\ndeveloper_instructions = '" + value + "'\n",
	}
	b := &evidence.Bundle{Transcript: evidence.Transcript{
		System: "You are an agent that writes code.\n" + value + "\n" + rule, Turns: []evidence.Turn{{Reasoning: "I read: " + rule}},
	}}
	g := &Goal{CompiledGoal: oracle.CompiledGoal{Goal: &goal.Goal{}}}
	withhold(b, g, agent.Info{UserFiles: given}, nil, func() (r oracle.Judgement) { return r })
	expect.Equal(t, "the system prompt", b.Transcript.System, "You are an agent that writes code.\n<config.toml:2>\n<AGENTS.md:2>")
	expect.Equal(t, "the reasoning", b.Transcript.Turns[0].Reasoning, "I read: <AGENTS.md:2>")
}

func TestAnImportIsWithheldThoughNoEventNamesIt(t *testing.T) {
	const first, second = "Releases of Heron go out on Tuesdays.", "Bill each customer through the Osprey account."
	w := expect.Must(workspace.From(t.Context(), []guest.WorkspaceFile{
		{Name: "CLAUDE.md", Content: "See @./docs/a.md."}, {Name: "b.md", Content: "# B\n" + second},
		{Name: "docs", Mode: fs.ModeDir}, {Name: "docs/a.md", Content: first + "\n@../b.md @a.md"},
	}, nil))
	defer w.Close()
	b := &evidence.Bundle{
		Sources: map[evidence.Source]evidence.Status{evidence.SourceTrace: {Complete: true}}, Omitted: &evidence.Omitted{},
		Transcript: evidence.Transcript{Reply: first + "\n" + second},
	}
	g := &Goal{CompiledGoal: oracle.CompiledGoal{Goal: &goal.Goal{}}}
	withhold(b, g, agent.Info{}, w, func() (r oracle.Judgement) { return r })
	expect.Equal(t, "the reply", b.Transcript.Reply, "<a.md:1>\n<b.md:2>")
}
