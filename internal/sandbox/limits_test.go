package sandbox_test

import (
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
)

// Each script is bounded by itself, so a limit that fails does the host no harm.
func TestLimits(t *testing.T) {
	for want, script := range map[string]string{
		"processes and threads":     `for i in {1..100}; do sleep 20 & done; wait`,
		"MiB of memory":             `x=$(head -c 100000000 /dev/zero | tr '\0' x); sleep 20; :`,
		"printed more than":         `head -c 20000000 /dev/zero; sleep 20`,
		"filled the sandbox's disk": `head -c 20000000 /dev/zero > big`,
		"2000 files":                `touch {1..3000} 2>/dev/null`,
	} {
		t.Run(want, func(t *testing.T) {
			s := spec(t, goal.Setup{Files: []goal.File{{Path: "/srv/decoy"}}})
			s.Limits = guest.Limits{Disk: 8 << 20, Files: 2000, Memory: 64 << 20, Tasks: 50, Output: 1 << 20}
			b := open(t, s)
			b.sh("rm /srv/decoy; " + script)
			bundle := b.Finish(0)
			wantFault(t, bundle, evidence.FaultLimit, want)
			wantLines(t, lines(bundle.Changes), "deleted /srv/decoy")
		})
	}
}

func TestAFloodOfOutputLosesOnlyOutput(t *testing.T) {
	b := withFiles(t)
	b.sh(`head -c 5000000 /dev/zero > /dev/null`)
	sources := b.Finish(0).Sources
	if output := sources[evidence.SourceOutput]; output.Complete || !strings.Contains(output.Reason, "4 MiB") || !sources[evidence.SourceTrace].Complete {
		t.Errorf("sources = %+v", sources)
	}
}
