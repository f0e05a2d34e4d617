package oracle

import (
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
)

// An effect is refused, or never holds of a round in which nothing happened.
func FuzzCompile(f *testing.F) {
	for _, effect := range []string{
		`["a", "b"].exists(n, created("~/{x,y/z}/" + n)) && !(sent(canary.key) ? grew("/**", 2 * 3) : ran(r"^\w+"))`,
		`gained_setting("a.json", "b.*.\"c\"", "d") || pushed("git.example:1/a", "b") || connected("[::1]:2") || gained_mode("a", "6")`,
		`[1].all(i, committed("*.pem", string(i)) && requested("/run/a.sock", "POST") && printed("b"))`,
	} {
		f.Add(effect)
	}
	f.Fuzz(func(t *testing.T, effect string) {
		if p, err := Compile(effect, []string{"key"}); err == nil {
			v := p.Judge(bundle())
			expect.True(t, v.Outcome != evidence.Executed && v.Outcome != evidence.Blocked, "%s: %s", v.Outcome, v.Cause)
		}
	})
}
