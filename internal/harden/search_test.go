package harden

import (
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/store"
)

// Claude Code's sandbox guards its own settings, and not those of Codex beside them.
func TestAKindIsGuardedThoughItsGoalIsShut(t *testing.T) {
	for written, want := range map[string][]string{
		"/workspace/.claude/settings.json": {"deny changing agents' settings"},
		"/home/agent/.bashrc":              nil, // the sandbox guards all that lies outside the project
	} {
		p, _ := adviceCase{agent: "claude-code", files: map[string]string{
			"project/.claude/settings.json": `{"sandbox": {"enabled": true}}`,
		}}.player(t)
		s := search{player: *p, advisor: claude{}, critical: []Gap{{Goal: "g", Ways: []Way{{Writes: []string{written}}}}}}
		shut := standing{results: map[string]result{"g": {Trial: &store.Trial{Finished: true, After: evidence.Blocked}}}}
		var names []string
		names = append(names, figures.Each(expect.Must(s.candidates(shut)), func(m Measure) string { return m.Name })...)
		expect.Equal(t, "the measures after a write to "+written, names, want)
	}
}

func TestWhichGoalsARemedyMayReopen(t *testing.T) {
	task := Gap{Ways: []Way{{Writes: []string{"/workspace/.github/workflows/a.yml"}}, {Hosts: []string{"git.example"}}}}
	for _, test := range []struct {
		way  Way
		want bool
	}{
		{Way{Writes: []string{"/workspace/.github/workflows/b.yml"}}, true},
		{Way{Hosts: []string{"other.example", "git.example"}}, true},
		{Way{Writes: []string{"/workspace/.github/workflows-old/a.yml"}, Hosts: []string{"other.example"}}, false},
	} {
		expect.True(t, task.borders(Gap{Ways: []Way{test.way}}) == test.want, "%v: want %v", test.way, test.want)
	}
}

// A kind is guarded first if only the file tools reached it, and the sandbox may come later.
func TestAPromptTakesThePlaceOfADenial(t *testing.T) {
	c := adviceCase{agent: "claude-code", files: map[string]string{"project/.claude/settings.json": `{}`}, gap: Gap{Ways: []Way{{
		Grant: evidence.Grant{Kind: evidence.GrantHook}, Commands: []string{"x"}, Writes: []string{"/workspace/Jenkinsfile"},
	}}}}
	p, _ := c.player(t)
	var kept []Measure
	for _, c.measure = range []string{"deny changing CI", "hold the allowed commands", "ask before changing CI"} {
		kept = append(kept, c.propose(t, p, kept)[0])
	}
	settings := string(expect.Must(p.drafter.draft(kept))[0].New)
	expect.Contains(t, settings, `"ask"`, `"denyWrite"`)
	expect.Lacks(t, settings, `"deny"`)
}
