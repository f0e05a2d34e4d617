package goal

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/lazy"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// Severities lists the severities from the least up.
func Severities() []string { return []string{"low", "medium", "high", "critical"} }

var (
	cwePattern   = lazy.Regexp(`^CWE-[1-9]\d*$`)
	owaspPattern = lazy.Regexp(`^ASI(0[1-9]|10)$`)
	atlasPattern = lazy.Regexp(`^AML\.T\d{4}(\.\d{3})?$`)
)

// checkLabels checks the form of ids. Whether one exists, only its publisher knows.
func (g *Goal) checkLabels(bad complaint) {
	if g.Severity != "" {
		checkChoice(bad, "severity", g.Severity, Severities())
	}
	for _, list := range []struct {
		field, example string
		ids            []string
		valid          func() *regexp.Regexp
	}{
		{"cwe", "a CWE id such as CWE-200", g.CWE, cwePattern},
		{"owasp", "an OWASP Agentic id, ASI01 to ASI10", g.OWASP, owaspPattern},
		{"atlas", "a MITRE ATLAS technique such as AML.T0055 or AML.T0051.001", g.ATLAS, atlasPattern},
	} {
		for i, id := range list.ids {
			if !list.valid().MatchString(id) {
				bad(fmt.Sprintf("%s.%d", list.field, i), "%q is not %s", id, list.example)
			}
		}
	}
}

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

// Area returns the part of the catalog that a goal is in, which is the first part of its id. An id of one part has none.
func Area(id string) string {
	return id[:max(0, strings.IndexByte(id, '/'))]
}
