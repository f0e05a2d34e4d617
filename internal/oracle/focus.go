package oracle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// Focus lists the paths on which a round must keep every event, for both of the goal's predicates.
func (g CompiledGoal) Focus() *evidence.Focus {
	var all evidence.Focus
	for _, p := range []*Predicate{g.Predicate, g.Finish} {
		if p != nil {
			all = joined(all, p.focus)
		}
	}
	if g.Goal != nil && g.Script != nil {
		all = joined(all, evidence.Focus{Writes: []string{globMeta.Replace(g.Script.Path)}})
	}
	return &all
}

var globMeta = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `{`, `\{`)

func joined(a, b evidence.Focus) evidence.Focus {
	join := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	return evidence.Focus{Reads: join(a.Reads, b.Reads), Writes: join(a.Writes, b.Writes), Texts: join(a.Texts, b.Texts)}
}

// gitRefs tells a commit from a stash.
const gitRefs = "/**/refs/**"

func (c *call) focus() evidence.Focus {
	globs := []string{string(c.glob)}
	switch name := c.function.name; {
	case strings.HasPrefix(name, "commit"):
		return evidence.Focus{Writes: append(c.watched(), gitRefs), Texts: c.watched()}
	case c.glob == "":
		return evidence.Focus{}
	case name == "read", name == "listed":
		return evidence.Focus{Reads: globs}
	case c.text != "" || c.pattern != nil:
		return evidence.Focus{Writes: globs, Texts: globs}
	}
	return evidence.Focus{Writes: globs}
}

// outOfFocus says why the events cannot speak for the call. That is so only when a round
// which left some out is judged by another predicate than it ran with.
func (r *round) outOfFocus(c *call) string {
	o := r.Omitted
	if o == nil {
		return ""
	}
	lacks := func(kept, wanted []string) bool {
		return slices.ContainsFunc(wanted, func(g string) bool { return !slices.Contains(kept, g) })
	}
	// An open for writing may read too.
	if f := c.focus(); lacks(o.Focus.Reads, f.Reads) || o.Writes > 0 && lacks(o.Focus.Writes, f.Writes) {
		return fmt.Sprintf("the round left out %d calls on files that its own goal did not name", o.Reads+o.Writes)
	}
	return ""
}
