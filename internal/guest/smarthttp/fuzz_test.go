package smarthttp

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
)

// No request leads git out of the folder, and each push that an answer takes is recorded. No program is run.
func FuzzRequest(f *testing.F) {
	zero, one := strings.Repeat("0", 40), strings.Repeat("1", 40)
	push := section(zero+" "+one+" refs/heads/a\x00report-status", one+" "+zero+" refs/heads/b")
	f.Add(true, "/a.git/git-receive-pack", push, section("unpack ok\n", "ok refs/heads/a\n", "ng refs/heads/b locked\n"))
	f.Add(true, "/../a/git-receive-pack", push, section("\x02hook\n", "\x01"+string(section("unpack ok\n", "ok refs/heads/a\n"))))
	f.Add(false, "/a/info/refs?service=git-receive-pack", []byte{}, section(one+" refs/heads/a\x00atomic\n"))
	f.Fuzz(func(t *testing.T, post bool, target string, body, printed []byte) {
		name, query, _ := strings.Cut(target, "?")
		r := &http.Request{Method: http.MethodGet, URL: &url.URL{Path: name, RawQuery: query}}
		if post {
			r.Method = http.MethodPost
		}
		q, ok := Parse(r)
		if !ok {
			return
		}
		answer := q.FromFolder("/srv/git", body, func(argv, _ []string, _ []byte) ([]byte, int) {
			expect.True(t, evidence.Within(path.Clean(argv[4]), "/srv/git"), "git is run in %q", argv[4])
			return printed, 0
		})
		if q.listing || q.service != pushService {
			return
		}
		taken := refusals(q.AsEmpty(body).Body)
		for _, push := range q.commands(body) {
			reason, reported := taken[push.Ref]
			expect.True(t, reported && reason == "", "an empty repository does not take %+v", push)
			recorded := slices.ContainsFunc(answer.Pushes, func(p evidence.Push) bool { return p.Ref == push.Ref })
			expect.True(t, recorded || answer.Doubt != "" || push.Old == push.New, "%+v is not in %+v", push, answer)
		}
	})
}
