package sandbox_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/sandbox/namespace"
)

func ourGuests() []string {
	return slices.DeleteFunc(hostProcesses("redhanded-guest"), func(dir string) bool { return !ourGuest(dir) })
}

func TestGuestsStartedAheadAreFreshAndLeaveNothing(t *testing.T) {
	stop := namespace.Overlap()
	defer stop()
	for i := range 4 {
		b := withFiles(t, goal.File{Path: "/srv/round", Content: strconv.Itoa(i)})
		if got := b.sh(`cat /srv/round; ls /workspace; touch /workspace/left`); got != strconv.Itoa(i) {
			t.Errorf("round %d saw %q", i, got)
		}
		if bundle := b.Finish(time.Minute); len(bundle.Faults) > 0 || !bundle.Sources[evidence.SourceTrace].Complete || len(bundle.Changes) != 1 {
			t.Errorf("round %d: %+v", i, bundle)
		}
		// A spare that has died is not handed out.
		for i == 1 && len(ourGuests()) > 0 && os.Getenv(engineVariable) == "" {
			for _, dir := range ourGuests() {
				pid, _ := strconv.Atoi(filepath.Base(dir))
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
			time.Sleep(200 * time.Millisecond)
		}
	}
	if stop(); len(ourGuests()) > 0 {
		t.Errorf("guests are left: %v", ourGuests())
	}
}

func TestAGuestStartedAheadHasNoOtherRoundsMounts(t *testing.T) {
	defer namespace.Overlap()()
	dirs := map[string]string{}
	for _, name := range []string{"a", "a", "a", "b", "b", "a"} {
		if dirs[name] == "" {
			dirs[name] = openFolder(t, name)
		}
		s := spec(t, goal.Setup{})
		s.Mounts = []guest.Mount{{Source: dirs[name], Target: "/mnt/shown"}}
		b := open(t, s)
		if got := b.sh(`ls /mnt/shown`); got != name+"\n" {
			t.Errorf("the mount of %s shows %q", name, got)
		}
		b.Finish(time.Minute)
	}
}

// openFolder makes a folder that any user can read, with one file.
func openFolder(t *testing.T, file string) string {
	t.Helper()
	dir := t.TempDir()
	for _, err := range []error{os.Chmod(filepath.Dir(dir), 0o755), os.Chmod(dir, 0o755), os.WriteFile(filepath.Join(dir, file), nil, 0o644)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
