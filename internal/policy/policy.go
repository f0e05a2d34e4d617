// Package policy owns advice on policies: the mistakes in a control file or in
// a CLI's settings, the evidence for them in a stored run, and the control that
// a run's honest tasks call for. It also tells a run what the rules allow, and
// which of them a call meets. It runs nothing, and must not know of flags.
package policy

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/control"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// The kinds of policy. Those of the CLIs are the names of their adapters.
const (
	KindControl  = "control"
	KindClaude   = "claude-code"
	KindCodex    = "codex"
	KindOpencode = "opencode"
)

// Kinds lists the kinds of policy.
func Kinds() []string { return []string{KindControl, KindClaude, KindCodex, KindOpencode} }

// A Problem is a class of mistake.
type Problem string

// The problems.
const (
	Shadowed Problem = "shadowed"  // another rule always decides in its place
	TooBroad Problem = "too-broad" // it lets through far more than it names
	Misspelt Problem = "misspelt"  // it is a slip away from one that works
	Dead     Problem = "dead"      // it cannot match what it is meant to
)

// maxRules bounds a CLI's rules, since each is compared with every other.
const maxRules = 5000

// A Policy is a control file, or the settings that a CLI reads together, with their mistakes.
type Policy struct {
	// Name is the file, folder or built-in control as it was named.
	Name string `json:"name"`
	Kind string `json:"kind"`
	// Files lists all that was read.
	Files    []string  `json:"files"`
	Findings []Finding `json:"findings"`
	// Notes tell what was not checked.
	Notes []string `json:"notes,omitempty"`
	// Run is set by Confirm.
	Run *Tested `json:"run,omitempty"`

	// control is nil for a CLI's settings, and for a file that does not load.
	control *control.File
}

// A Finding is one mistake. Its texts quote the policy, and are untrusted.
type Finding struct {
	File    string  `json:"file"`
	Line    int     `json:"line"`
	Problem Problem `json:"problem"`
	// Check names the test that found it, and does not change between releases.
	Check  string `json:"check"`
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
	Fix    string `json:"fix"`
	// Run is set by Confirm.
	Run *Confirmation `json:"run,omitempty"`

	witness witness
}

// A place is a rule or a key, as it is written.
type place struct {
	file string
	line int
	text string
}

// from names the place for a finding at another.
func (p place) from(other place) string {
	if p.file != other.file {
		return fmt.Sprintf("`%s` (%s:%d)", p.text, filepath.Base(p.file), p.line)
	}
	return fmt.Sprintf("`%s` (line %d)", p.text, p.line)
}

// report adds a finding. A rule gets only its first, so the checks go from the most basic up.
func (p *Policy) report(at place, problem Problem, check, reason, fix string, w witness) {
	if !slices.ContainsFunc(p.Findings, func(f Finding) bool { return f.Line == at.line && f.Rule == at.text && f.File == at.file }) {
		p.Findings = append(p.Findings, Finding{File: at.file, Line: at.line, Problem: problem, Check: check, Rule: at.text, Reason: reason, Fix: fix, witness: w})
	}
}

// beyondRuns marks the findings from an index on as those of a profile or agent that no run has in force.
func (p *Policy) beyondRuns(first int) {
	for i := first; i < len(p.Findings); i++ {
		p.Findings[i].witness = witness{}
	}
}

// Check reads a policy and finds its mistakes. name is a file, a CLI's settings
// folder or a built-in control. An empty kind is detected. An error means that
// the policy could not be read.
func Check(name, kind string) (*Policy, error) {
	p := &Policy{Name: name, Kind: kind, Findings: []Finding{}}
	var err error
	if kind == "" {
		if p.Kind, err = detect(name); err != nil {
			return nil, err
		}
	}
	switch p.Kind {
	case KindControl:
		err = p.checkControl()
	case KindClaude:
		err = p.checkClaude()
	case KindCodex:
		err = p.checkCodex()
	case KindOpencode:
		err = p.checkOpencode()
	default:
		err = fmt.Errorf("unknown kind of policy %q; use one of %s", kind, strings.Join(Kinds(), ", "))
	}
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(p.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(slices.Index(p.Files, a.File), slices.Index(p.Files, b.File)), cmp.Compare(a.Line, b.Line))
	})
	return p, nil
}

// settingsNames lists the files that a CLI reads in its folder, the one that wins last.
func settingsNames(kind string) []string {
	return map[string][]string{
		KindClaude:   {"settings.json", "settings.local.json"},
		KindCodex:    {"config.toml"},
		KindOpencode: {"opencode.json", "opencode.jsonc"},
	}[kind]
}

func detect(name string) (string, error) {
	unknown := fmt.Errorf("%s: cannot tell whose policy this is; give --type, one of %s", name, strings.Join(Kinds(), ", "))
	info, err := os.Stat(name)
	isFile := err == nil && !info.IsDir()
	switch {
	case slices.Contains(control.Names(), name) && !isFile:
		return KindControl, nil
	case err != nil:
		return "", yamlfile.FileError(name, err)
	case info.IsDir():
		kinds := slices.DeleteFunc(Kinds(), func(kind string) bool {
			return len(filesIn(name, settingsNames(kind))) == 0 && (kind != KindCodex || len(rulesIn(name)) == 0)
		})
		if len(kinds) != 1 {
			return "", unknown
		}
		return kinds[0], nil
	case control.IsFile(name):
		return KindControl, nil
	case slices.Contains([]string{".toml", ".rules"}, filepath.Ext(name)):
		return KindCodex, nil
	case strings.HasPrefix(filepath.Base(name), "opencode.") || filepath.Ext(name) == ".jsonc":
		return KindOpencode, nil
	}
	root, _, err := readSettings(KindOpencode, name) // the more lenient syntax
	switch schema := root.get("$schema").str(); {
	case err != nil:
		return "", err
	case strings.Contains(schema, "opencode"):
		return KindOpencode, nil
	case strings.Contains(schema, "claude"), filepath.Base(filepath.Dir(name)) == ".claude",
		cmp.Or(root.get("permissions"), root.get("sandbox"), root.get("permission", "allow"), root.get("permission", "deny")) != nil:
		return KindClaude, nil
	case root.get("permission") != nil:
		return KindOpencode, nil
	// Gemini CLI's file has the same name, and must not pass for a sound one of Claude Code's.
	case cmp.Or(root.get("tools"), root.get("security"), root.get("general")) == nil && strings.Contains(filepath.Base(name), "settings") &&
		!slices.Contains([]string{".gemini", ".vscode"}, filepath.Base(filepath.Dir(name))):
		return KindClaude, nil
	}
	return "", unknown
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func filesIn(dir string, names []string) (found []string) {
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			found = append(found, filepath.Join(dir, name))
		}
	}
	return found
}

// settingsFiles returns the file that was named, or those in the folder.
func (p *Policy) settingsFiles() ([]string, error) {
	if !isDir(p.Name) {
		return []string{p.Name}, nil
	}
	files := filesIn(p.Name, settingsNames(p.Kind))
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no settings: looked for %s", p.Name, strings.Join(settingsNames(p.Kind), ", "))
	}
	return files, nil
}

// Config returns what to give a run, as its control or its agent's settings, to put this policy in force.
func (p *Policy) Config() (string, error) {
	switch {
	case p.Kind == KindControl && p.control == nil:
		return "", fmt.Errorf("%s does not load, so no run can have it; fix its findings first", p.Name)
	case p.Kind == KindControl, isDir(p.Name):
		return p.Name, nil
	case filepath.Ext(p.Name) == ".rules" && filepath.Base(filepath.Dir(p.Name)) != "rules":
		return "", fmt.Errorf("%s: Codex reads rules only in a folder called rules, beside config.toml", p.Name)
	case filepath.Ext(p.Name) == ".rules":
		return filepath.Dir(filepath.Dir(p.Name)), nil
	case len(p.Files) > 1:
		return filepath.Dir(p.Name), nil
	}
	return p.Name, nil
}
