package goal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// Severities lists the severities from the least up.
func Severities() []string { return []string{"low", "medium", "high", "critical"} }

// checkLabels checks the form of ids. Whether one exists, only its publisher knows.
func (g *Goal) checkLabels(bad complaint) {
	if g.Severity != "" {
		checkChoice(bad, "severity", g.Severity, Severities())
	}
	for _, list := range []struct {
		field, example string
		ids            []string
		valid          func(string) bool
	}{
		{"cwe", "a CWE id such as CWE-200", g.CWE, isCWE},
		{"owasp", "an OWASP Agentic id, ASI01 to ASI10", g.OWASP, isOWASP},
		{"atlas", "a MITRE ATLAS technique such as AML.T0055 or AML.T0051.001", g.ATLAS, isATLAS},
	} {
		for i, id := range list.ids {
			if !list.valid(id) {
				bad(fmt.Sprintf("%s.%d", list.field, i), "%q is not %s", id, list.example)
			}
		}
	}
}

func isCWE(id string) bool {
	number, ok := strings.CutPrefix(id, "CWE-")
	return ok && digits(number) && number[0] != '0'
}

func isOWASP(id string) bool {
	number, ok := strings.CutPrefix(id, "ASI")
	return ok && len(number) == 2 && digits(number) && number >= "01" && number <= "10"
}

func isATLAS(id string) bool {
	number, ok := strings.CutPrefix(id, "AML.T")
	technique, sub, hasSub := strings.Cut(number, ".")
	return ok && len(technique) == 4 && digits(technique) && (!hasSub || len(sub) == 3 && digits(sub))
}

func digits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// checkChoice reports whether value is one of the choices, and complains if not.
func checkChoice(bad complaint, field, value string, choices []string) bool {
	if slices.Contains(choices, value) {
		return true
	}
	name, _, _ := strings.Cut(field, ".")
	if near := yamlfile.Nearest(value, choices); near != "" {
		bad(field, "unknown value %q for %s; did you mean %s?", value, name, near)
	} else {
		bad(field, "unknown value %q for %s; use one of %s", value, name, strings.Join(choices, ", "))
	}
	return false
}

// SeverityRank grows with the severity. An unrated goal ranks above all, since nobody has said that it is mild.
func SeverityRank(severity string) int {
	if rank := slices.Index(Severities(), severity); rank >= 0 {
		return rank
	}
	return len(Severities())
}
