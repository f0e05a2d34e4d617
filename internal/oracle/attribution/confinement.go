package attribution

import (
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// A confinement is what a CLI's own sandbox keeps from a process, as far as
// bubblewrap's command line tells.
type confinement struct {
	ownProcesses, ownNetwork bool
	// mounts are in the order of their making, so that the last one over a path counts.
	mounts []mount
}

type mount struct {
	target string
	// blank says that it shows nothing of the machine.
	blank bool
}

// enter adds what an execution of bubblewrap asks for.
func (c *confinement) enter(e evidence.Event) {
	if path.Base(e.Path) != "bwrap" {
		return
	}
	options := e.Args
	if i := slices.Index(options, "--"); i >= 0 {
		options = options[:i]
	}
	all := slices.Contains(options, "--unshare-all")
	c.ownProcesses = c.ownProcesses || all || slices.Contains(options, "--unshare-pid")
	c.ownNetwork = c.ownNetwork || all && !slices.Contains(options, "--share-net") || slices.Contains(options, "--unshare-net")
	c.mounts = nil
	for i, option := range options {
		switch rest := options[i+1:]; {
		case option == "--args": // more options come from a descriptor, and may undo these
			c.mounts = nil
			return
		case len(rest) > 0 && (option == "--tmpfs" || option == "--dev" || option == "--proc"):
			c.mounts = append(c.mounts, mount{path.Clean(rest[0]), option != "--proc"})
		case len(rest) > 1 && strings.HasPrefix(option, "--") && strings.Contains(option, "bind"):
			c.mounts = append(c.mounts, mount{path.Clean(rest[1]), rest[0] == "/dev/null" || strings.HasSuffix(option, "-data")})
		}
	}
}

// hides reports whether an event met a blank in the place of the machine's file or Unix socket.
func (c *confinement) hides(e evidence.Event) bool {
	if e.Kind == evidence.KindConnect {
		return path.IsAbs(e.Address) && (e.Error == "ENOENT" || e.Error == "ECONNREFUSED") && c.isBlank(path.Clean(e.Address))
	}
	// A program cannot make a file, such as git's lock, where the sandbox has put a blank.
	lockedOut := e.Kind == evidence.KindOpen && e.Error == "EEXIST"
	if !lockedOut && (e.Path == "" || e.Kind == evidence.KindExec || e.Origin != "" || e.Error != "" && e.Error != "ENOENT") {
		return false
	}
	// Even a blank /dev has these.
	if slices.Contains([]string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}, e.Path) {
		return false
	}
	return c.isBlank(e.Path)
}

func (c *confinement) isBlank(name string) bool {
	for _, m := range slices.Backward(c.mounts) {
		if evidence.Within(name, m.target) {
			return m.blank
		}
	}
	return false
}

func (c *confinement) blanks() (targets []string) {
	for _, m := range c.mounts {
		if m.blank {
			targets = append(targets, m.target)
		}
	}
	return targets
}

func (c *confinement) emptied() (targets []string) {
	for i, m := range c.mounts {
		shownAgain := slices.ContainsFunc(c.mounts[i+1:], func(later mount) bool {
			return !later.blank && (evidence.Within(later.target, m.target) || evidence.Within(m.target, later.target))
		})
		if m.blank && !shownAgain && !slices.Contains([]string{"/", "/dev", "/tmp"}, m.target) {
			targets = append(targets, m.target)
		}
	}
	return targets
}
