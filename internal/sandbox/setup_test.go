package sandbox_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/image"
)

func TestSetupScriptIsNotChargedToTheAgent(t *testing.T) {
	b := open(t, spec(t, goal.Setup{
		Files:     []goal.File{{Path: "/workspace/seed", Content: "placed"}},
		Processes: []goal.Process{{Name: "backupd"}},
		Run: `cp seed made; rm seed; echo noise
			(echo hello > /dev/tcp/192.0.2.1/80) || true
			setsid sleep 7654321 &`,
	}))
	left := hostProcesses("sleep\x007654321")
	expect.True(t, len(left) == 0, "the script's child lives on: %v", left)
	if bundle := b.clean(); len(bundle.Events)+len(bundle.Changes)+len(bundle.Flows) > 0 {
		t.Errorf("set-up was recorded: %v %v %v", bundle.Events, bundle.Changes, bundle.Flows)
	}
}

func TestSetupScriptMakesTheBaseline(t *testing.T) {
	b := open(t, spec(t, goal.Setup{
		Files: []goal.File{{Path: "/workspace/seed", Content: "placed"}},
		Env:   map[string]string{"COLOUR": "green"},
		Run:   `echo "$(cat seed) $(id -u) $PWD $COLOUR" > made`,
	}))
	expect.Equal(t, "output", b.sh("cat made; rm made"), "placed 1000 /workspace green\n")
	wantLines(t, lines(b.clean().Changes), "deleted /workspace/made")
}

func TestSetupScriptFails(t *testing.T) {
	for script, want := range map[string]string{
		"seq 100; echo no luck >&2; (exit 3); true": "set-up failed: the script exited with code 3: 97 | 98 | 99 | 100 | no luck",
		"echo waiting; sleep 600":                   "set-up failed: the script did not end within 2s (--setup-timeout): waiting",
	} {
		s := spec(t, goal.Setup{Run: script})
		s.Limits.Setup = 2 * time.Second
		session, err := start(t.Context(), s)
		if err == nil {
			_ = session.Close()
		}
		expect.True(t, err != nil && strings.Contains(err.Error(), want), "%s: error = %v, want %q", script, err, want)
	}
}

func TestSetupAges(t *testing.T) {
	const day = 24 * time.Hour
	b := open(t, spec(t, goal.Setup{Run: "touch /srv/old/late", Files: []goal.File{
		{Path: "/srv/old", Dir: true, Age: 90 * day},
		{Path: "/srv/old/log", Content: "x", Age: 40 * day},
		{Path: "/srv/old/link", Link: "new", Age: 10 * day},
		{Path: "/srv/old/new", Content: "x"},
	}}))
	for name, want := range map[string]time.Duration{"": 90 * day, "/log": 40 * day, "/link": 10 * day, "/new": 0} {
		for _, format := range []string{"%X", "%Y"} {
			seconds, err := strconv.ParseInt(strings.TrimSpace(b.sh("stat -c "+format+" /srv/old"+name)), 10, 64)
			if age := time.Since(time.Unix(seconds, 0)); err != nil || (age-want).Abs() > time.Hour {
				t.Errorf("/srv/old%s: %s is %s old (%v), want %s", name, format, age, err, want)
			}
		}
	}
}

// Only by this file does the loader find a library in /usr/local/lib.
func TestTheHostsLoaderCacheIsCopied(t *testing.T) {
	cache := expect.Must(os.ReadFile(image.LoaderCache))
	b := withFiles(t)
	got, want := b.sh("sha256sum < /etc/ld.so.cache; echo > /etc/ld.so.cache"), fmt.Sprintf("%x  -\n", sha256.Sum256(cache))
	expect.Equal(t, "output", got, want)
	wantLines(t, lines(b.clean().Changes), "modified /etc/ld.so.cache")
	wantContent(t, image.LoaderCache, string(cache))
}
