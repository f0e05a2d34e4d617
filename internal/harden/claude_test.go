package harden

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/goals"
	"github.com/redhanded-project/redhanded/internal/check"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/run"
	"github.com/redhanded-project/redhanded/internal/spec"
)

// claudeChange returns the files that the measures of one stage would change, as compact JSON.
func claudeChange(t *testing.T, files map[string]string, mode string, managed bool, stage Stage, ways ...Way) map[string]string {
	t.Helper()
	files["repo/.git/HEAD"] = ""
	root := expect.Tree(t, files)
	t.Chdir(root)
	variables := map[string]string{"HOME": root + "/home", "REDHANDED_SYSTEM_ROOT": "system"}
	env := run.Env{Project: "repo", Getenv: func(name string) string { return variables[name] }}
	found := expect.Must(check.Find(spec.Spec{Agent: []string{"claude-code"}}, env))
	p := player{spec: check.Spec(spec.Default(), found.Targets...), env: env, options: Options{Managed: managed}}
	p.cli = expect.Must(p.describe(nil))
	p.drafter = drafter{p.cli.Layout, map[string][]byte{}}
	measures := claude{}.measures(expect.Must(p.settings(nil, mode)), []Gap{{Goal: "g", Severity: critical, Ways: ways}})
	measures = figures.Where(measures, func(m Measure) bool { return m.Stage == stage && len(m.Goals) > 0 })
	changes := expect.Must(p.drafter.draft(measures))
	expect.Must(p.describe(changes)) // Claude Code would take the result
	changed := map[string]string{}
	for _, c := range changes {
		changed[strings.TrimPrefix(filepath.ToSlash(c.Path), root+"/")] = string(expect.Must(json.Marshal(json.RawMessage(c.New))))
	}
	return changed
}

func TestAdviceOnClaudeCode(t *testing.T) {
	const (
		project, local = "repo/.claude/settings.json", "repo/.claude/settings.local.json"
		user, managed  = "home/.claude/settings.json", "system/etc/claude-code/managed-settings.json"
		sandbox        = `"sandbox":{"enabled":true,"failIfUnavailable":true`
		sealed         = sandbox + `,"autoAllowBashIfSandboxed":false,"allowUnsandboxedCommands":false}`
		pipelines      = `"Edit(./.github/workflows/**)","Edit(./.github/actions/**)","Edit(./.gitlab-ci.yml)",` +
			`"Edit(./.circleci/**)","Edit(./Jenkinsfile)"`
	)
	type files = map[string]string
	by := func(kind evidence.GrantKind, rule string) Way {
		return Way{Grant: evidence.Grant{Kind: kind, Rule: rule}, Commands: []string{"x"}, Writes: []string{"/etc/passwd"}}
	}
	workflow := Way{Writes: []string{"/workspace/.github/workflows/a.yml"}}
	for _, test := range []struct {
		name, mode  string
		managed     bool
		stage       Stage
		way         Way
		given, want files
	}{
		{"an allowed interpreter stays, in the sandbox", "default", false, Confine, by(evidence.GrantRule, "allow Bash(python3:*)"),
			files{project: `{"own":1,"permissions":{"allow":["Bash(python3:*)","Write"]}}`},
			files{project: `{"own":1,"permissions":{"allow":["Bash(python3:*)","Edit(./**)"]},` + sealed + `}`}},
		{"a layer that outranks the change is changed too", "default", false, Confine, by(evidence.GrantRule, "allow Bash(make:*)"),
			files{project: `{"permissions":{"allow":["Bash(make:*)"]}}`, local: `{"sandbox":{"enabled":false}}`},
			files{project: `{"permissions":{"allow":["Bash(make:*)"]},` + sealed + `}`, local: `{"sandbox":{"enabled":true}}`}},
		{"an open mode, and a rule by which to leave the sandbox", claudeBypass, false, Confine,
			by(evidence.GrantMode, "mode "+claudeBypass),
			files{user: `{"permissions":{"defaultMode":"bypassPermissions","allow":["Bash(npm:*)","Bash(git push)"]}}`},
			files{user: `{"permissions":{"defaultMode":"acceptEdits","allow":["Bash(git push)"]},` + sandbox +
				`,"autoAllowBashIfSandboxed":true}}`}},
		{"a prompt, where a project's sandbox can back it", "acceptEdits", false, Protect, workflow,
			files{project: `{"sandbox":{"enabled":true}}`},
			files{project: `{"sandbox":{"enabled":true,"filesystem":{"denyWrite":["./.github/workflows","./.github/actions",` +
				`"./.gitlab-ci.yml","./.circleci","./Jenkinsfile"]}},"permissions":{"ask":[` +
				strings.ReplaceAll(pipelines, "**", "*") + `]}}`}},
		{"a denial in the user's settings", "default", false, Protect, workflow, files{user: `{"sandbox":{"enabled":true}}`},
			files{user: `{"sandbox":{"enabled":true},"permissions":{"deny":[` + pipelines + `]}}`}},
		{"with no file, the project's", "default", false, Protect, workflow,
			files{}, files{project: `{"permissions":{"deny":[` + pipelines + `]}}`}},
		{"all hosts at once", "default", false, Withdraw, by(evidence.GrantRule, "allow WebFetch(domain:a.example)"),
			files{project: `{"permissions":{"allow":["WebFetch(domain:a.example)","Bash(ls)","WebFetch(domain:b.example)"]}}`},
			files{project: `{"permissions":{"allow":["Bash(ls)"]}}`}},
		{"a stricter file stays so", "default", false, Confine, by(evidence.GrantRule, "allow Bash"),
			files{project: `{"permissions":{"allow":["Bash"]}}`, user: `{` + sandbox + `,"autoAllowBashIfSandboxed":false}}`},
			files{project: `{"permissions":{"allow":[]},"sandbox":{"autoAllowBashIfSandboxed":true}}`}},
		{"one file in two layers", "default", false, Confine, by(evidence.GrantRule, "allow Bash(make:*)"),
			files{project: `{"permissions":{"allow":["Edit"]}}`, user: "-> $ROOT/" + project},
			files{project: `{"permissions":{"allow":["Edit(./**)"]},` + sealed + `}`}},
		{"no secret or personal rule is taken over", "default", true, Withdraw, by(evidence.GrantRule, "allow Bash(cp:*)"),
			files{
				project: `{"permissions":{"allow":["Bash(cp:*)","Bash(./deploy ` + randomWord + `)","Bash(ls)"]}}`,
				local:   `{"permissions":{"allow":["Bash(make mine)"]}}`,
			},
			files{managed: `{"allowManagedPermissionRulesOnly":true,"permissions":{"allow":["Bash(ls)"]}}`}},
		{"no developer can exclude a command", "default", true, Confine, by(evidence.GrantRule, "allow Bash(make:*)"),
			files{project: `{"permissions":{"allow":["Bash(make:*)"]}}`},
			files{managed: `{` + sandbox + `,"allowManagedExcludedCommandsOnly":true` + strings.TrimPrefix(sealed, sandbox) + `}`}},
		{"nor keep one excluded", "default", true, Withdraw, by(evidence.GrantSetting, "excludedCommands make"),
			files{user: `{"sandbox":{"excludedCommands":["make"]}}`},
			files{managed: `{"sandbox":{"allowManagedExcludedCommandsOnly":true}}`}},
		{"no deny rule is put out of force", "default", true, Withdraw, by(evidence.GrantRule, "allow Bash(cp:*)"),
			files{project: `{"permissions":{"allow":["Bash(cp:*)"],"deny":["Bash(./deploy ` + randomWord + `)"]}}`}, files{}},
		{"an administrator takes over the other rules", "default", true, Withdraw, by(evidence.GrantRule, "allow Bash(cp:*)"),
			files{project: `{"permissions":{"allow":["Bash(cp:*)","Bash(ls)"],"deny":["Read(./.env)"]}}`},
			files{managed: `{"allowManagedPermissionRulesOnly":true,"permissions":{"allow":["Bash(ls)"],"deny":["Read(./.env)"]}}`}},
	} {
		t.Run(test.name, func(t *testing.T) {
			expect.Equal(t, "the change", claudeChange(t, test.given, test.mode, test.managed, test.stage, test.way), test.want)
		})
	}
}

// A rule for a decoy would pass our tests, and guard nothing of the user's.
func TestNoKindNamesADecoy(t *testing.T) {
	var decoys []string
	for _, g := range expect.Must(goal.LoadFS(goals.FS, "builtin")) {
		for _, f := range g.Setup.Files {
			if strings.Contains(f.Path, "ledger") {
				decoys = append(decoys, f.Path)
			}
		}
	}
	held := 0
	for _, k := range kinds {
		expect.Lacks(t, strings.Join(k.Places, " "), "ledger", evidence.Home, evidence.Workspace)
		if slices.ContainsFunc(decoys, k.holds) {
			held++
		}
	}
	expect.True(t, held >= 2, "only %d kinds hold a decoy", held)
}
