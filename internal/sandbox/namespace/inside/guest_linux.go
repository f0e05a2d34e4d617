package inside

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/guest"
)

// A guest has Name as its command line. It inherits the link on 0, its own
// program, and then any cloned mounts.
const (
	Name         = "redhanded-guest"
	ProgramFD    = 3
	firstCloneFD = 4

	role           = "guest"
	layoutVariable = "REDHANDED_LAYOUT"
)

// A Layout says where a sandbox's programs come from.
type Layout struct {
	// ImageDir holds an image's files. It is empty if the programs are the host's.
	ImageDir string `json:"imageDir,omitempty"`
	// Folders names those at the top that are shown.
	Folders []string `json:"folders"`
	// LoaderCache is a file of the host or the image that the sandbox gets a copy of.
	LoaderCache string `json:"loaderCache,omitempty"`
	// Clones counts the Sources that the guest inherits. It opens the rest by name.
	Clones int `json:"clones,omitempty"`
}

// Sources lists the host's paths that a guest needs. At "/" an image is at hand already.
func (l Layout) Sources(spec guest.Spec) (paths []string) {
	for _, mount := range spec.Mounts {
		paths = append(paths, mount.Source)
	}
	paths = append(paths, spec.Underlays...)
	if l.ImageDir != "" && l.ImageDir != "/" {
		paths = append(paths, l.ImageDir)
	}
	return paths
}

// Env returns a guest's whole environment.
func (l Layout) Env() []string {
	layout, _ := json.Marshal(l) // strings and numbers always encode
	// What packages allocate as they start is about enough to set off a collection, which would free little.
	return []string{
		guest.RoleVariable + "=" + role, layoutVariable + "=" + string(layout), "GOGC=off", "GOMAXPROCS=2", guest.FixedProcs,
	}
}

// init never returns if this process was started as a guest.
func init() {
	if os.Getenv(guest.RoleVariable) != role || os.Getpid() != 1 || os.Getppid() != 0 || os.Args[0] != Name {
		return
	}
	if err := serve(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve() error {
	// The first collection comes at 8 MB, which a short round does not reach.
	debug.SetGCPercent(200)
	var layout Layout
	if err := json.Unmarshal([]byte(os.Getenv(layoutVariable)), &layout); err != nil {
		return err
	}
	// Whatever the host left open without close-on-exec stops here.
	if err := unix.CloseRange(ProgramFD, ^uint(0)>>32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return os.NewSyscallError("close_range", err)
	}
	if err := takeIDs(); err != nil {
		return fmt.Errorf("take the sandbox's ids: %w", err)
	}
	if err := unix.SetNonblock(0, true); err != nil {
		return err
	}
	return guest.Serve(os.NewFile(0, "link"), layout.isolate)
}

// takeIDs waits for the host's first word, which comes once it has mapped the ids. A guest that root started
// has root's own until here, which are not mapped; any other is 0 as soon as the maps are there.
func takeIDs() error {
	for link := []unix.PollFd{{Events: unix.POLLIN}}; link[0].Revents == 0; {
		if _, err := unix.Poll(link, -1); err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
	}
	if os.Getuid() == 0 {
		return nil
	}
	// The change takes our entries in /proc away from us, and so those of an init before its exec.
	return cmp.Or(syscall.Setgroups(nil), syscall.Setgid(0), syscall.Setuid(0), unix.Prctl(unix.PR_SET_DUMPABLE, 1, 0, 0, 0))
}
