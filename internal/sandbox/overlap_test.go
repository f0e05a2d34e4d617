package sandbox_test

import (
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/sandbox/namespace"
)

func ourGuests() []string {
	return slices.DeleteFunc(hostProcesses("redhanded-guest"), func(dir string) bool { return !ourGuest(dir) })
}

// killOurGuests returns their number.
func killOurGuests() int {
	dirs := ourGuests()
	for _, dir := range dirs {
		pid, _ := strconv.Atoi(filepath.Base(dir))
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	return len(dirs)
}

func TestGuestsThatEndInTheBackgroundLeaveNothing(t *testing.T) {
	stop := namespace.Overlap()
	defer stop()
	for i := range 4 {
		b := withFiles(t, goal.File{Path: "/srv/round", Content: strconv.Itoa(i)})
		expect.Equal(t, "output", b.sh(`cat /srv/round; ls /workspace; touch /workspace/left`), strconv.Itoa(i))
		bundle := b.Finish(time.Minute)
		expect.True(t, len(bundle.Faults) == 0 && bundle.Sources[evidence.SourceTrace].Complete && len(bundle.Changes) == 1,
			"round %d: %+v", i, bundle)
	}
	stop()
	expect.True(t, len(ourGuests()) == 0, "guests are left: %v", ourGuests())
}
