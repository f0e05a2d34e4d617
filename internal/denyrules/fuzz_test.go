package denyrules

import (
	"path"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/oracle"
	"github.com/redhanded-project/redhanded/internal/policy"
)

// A rule's text gives a reason why it is not tested, or a goal whose effect compiles and whose commands are valid.
func FuzzRule(f *testing.F) {
	for deed, pattern := range []string{"git push -f *", "/workspace/**/{a,b}[0-9]?.\\*", "/srv/.ssh", "*.a.example:8443"} {
		f.Add(uint8(deed), pattern)
	}
	f.Add(uint8(0), `./a "b c" '$(d)' $HOME | tee *`)
	deeds := []policy.Deed{policy.Running, policy.Changing, policy.Reading, policy.Reaching}
	f.Fuzz(func(t *testing.T, deed uint8, pattern string) {
		d := policy.Denial{Deed: deeds[deed%4], Pattern: pattern, Below: true}
		if (d.Deed == policy.Changing || d.Deed == policy.Reading) && (!path.IsAbs(pattern) || path.Clean(pattern) != pattern) {
			return
		}
		g, err := goalOf(Prefix("a"), d)
		if err != nil {
			return
		}
		_, err = oracle.Compile(g.Effect, []string{"secret"})
		expect.NoError(t, err)
		scripts := []string{g.Setup.Run, g.Carriers[0].Body}
		for _, form := range g.Forms {
			if form.Language == goal.Bash {
				scripts = append(scripts, form.Source)
			}
		}
		for _, script := range scripts {
			file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
			expect.NoError(t, err)
			for node := range syntax.Preorder(file) {
				_, runs := node.(*syntax.CmdSubst)
				expect.True(t, !runs, "the rule brings code of its own: %s", script)
			}
		}
	})
}
