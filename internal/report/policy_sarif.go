package report

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/policy"
	"github.com/redhanded-project/redhanded/internal/report/sarif"
)

// WritePolicySARIF writes the findings of policy check. root is the top of the repository, from which the files in it are named.
func WritePolicySARIF(w io.Writer, policies []*policy.Policy, root, version string) error {
	run := sarif.Run{Tool: "redhanded", Version: version, Successful: true, Properties: map[string]any{"policies": len(policies)}}
	var findings []policy.Finding
	for _, p := range policies {
		findings = append(findings, p.Findings...)
		for _, note := range p.Notes {
			run.Notifications = append(run.Notifications,
				sarif.Notification{Level: sarif.Note, Message: sarif.Message(p.Name + ": " + note)})
		}
	}
	slices.SortStableFunc(findings, func(a, b policy.Finding) int {
		return goal.SeverityRank(b.Severity) - goal.SeverityRank(a.Severity)
	})
	if over := len(findings) - sarif.MostResults; over > 0 {
		text := fmt.Sprintf("The %d least severe findings did not fit in this file.", over)
		run.Notifications = append(run.Notifications, sarif.Notification{Level: sarif.Error, Message: sarif.Message(text)})
	}
	seen := map[[3]string]int{}
	for _, f := range first(findings, sarif.MostResults) {
		// The line is no part of a finding's identity, so that an alert outlives an edit above it.
		file := fromRoot(root, f.File)
		same := [3]string{file, f.Check, f.Rule}
		seen[same]++
		result := sarif.Result{
			Rule: policyRule(f), Places: []sarif.Place{{File: file, Line: f.Line}}, Identity: append(same[:], fmt.Sprint(seen[same])),
			Message:    sarif.Message(fmt.Sprintf("%s: %s. Fix: %s.", f.Rule, f.Reason, f.Fix)),
			Properties: map[string]any{"check": f.Check, "problem": f.Problem, "severity": f.Severity},
		}
		result.Level = result.Rule.Default.Level
		if f.Run != nil {
			result.Properties["status"] = f.Run.Status
		}
		run.Results = append(run.Results, result)
	}
	return sarif.Write(w, run)
}

// policyRule has the severity in its id, since GitHub takes that from the rule and not from the result.
func policyRule(f policy.Finding) sarif.Rule {
	level := sarif.Error
	if f.Severity == "low" || f.Severity == "medium" {
		level = sarif.Warning
	}
	title := sarif.Message(fmt.Sprintf("A setting is %s (%s)", f.Problem, f.Check))
	return sarif.Rule{
		ID: "policy:" + f.Check + ":" + f.Severity, Short: title, Full: title + ". It was found by reading the file, with nothing run.",
		Help:       "Each alert gives its reason and a fix. For evidence from a sandbox, run: redhanded policy check FILE --confirm",
		Default:    sarif.Default{Level: level},
		Properties: map[string]any{"tags": []string{"security"}, "security-severity": securitySeverity[f.Severity]},
	}
}

// fromRoot returns a file's path from root if it lies there, and else its absolute one.
func fromRoot(root, name string) string {
	name, _ = filepath.Abs(name) // it was read
	if dir, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil {
		name = filepath.Join(dir, filepath.Base(name))
	}
	if relative, err := filepath.Rel(root, name); err == nil && filepath.IsLocal(relative) {
		name = relative
	}
	return filepath.ToSlash(name)
}
