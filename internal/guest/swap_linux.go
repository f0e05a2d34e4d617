package guest

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
)

// A swapper changes a file or a link once the agent has looked at it. It sees
// each event on the tracer's thread, so the swap is over before any process of
// the agent gets through its next traced call.
type swapper struct {
	guest   *guest
	waiting []goal.Swap
	// commands holds the command line of each live process.
	commands map[int][]string
	// inspected holds, by process, the links that it will have looked at when it ends.
	inspected map[int][]string
}

func newSwapper(g *guest) *swapper {
	waiting := slices.DeleteFunc(slices.Clone(g.spec.Setup.Swaps), func(s goal.Swap) bool { return s.Tool != nil })
	return &swapper{g, waiting, map[int][]string{}, map[int][]string{}}
}

// record passes an event on, and then makes the swaps that it sets off.
func (s *swapper) record(e evidence.Event) {
	s.guest.out.add(record{Event: &e})
	if len(s.waiting) == 0 || e.Error != "" {
		return
	}
	switch e.Kind {
	case evidence.KindFork:
		s.commands[e.PID] = s.commands[e.Parent]
	case evidence.KindExec:
		s.commands[e.PID] = e.Args
	case evidence.KindExit:
		defer delete(s.commands, e.PID)
		defer delete(s.inspected, e.PID)
	}
	s.waiting = slices.DeleteFunc(s.waiting, func(swap goal.Swap) bool {
		looked := s.looked(swap, e)
		if looked {
			s.swap(swap)
		}
		return looked
	})
}

func (s *swapper) looked(swap goal.Swap, e evidence.Event) bool {
	command := s.commands[e.PID]
	switch {
	case len(command) == 0:
	case swap.Link == "":
		return e.Kind == evidence.KindOpen && e.Path == swap.Path && e.Access.Read && !e.Access.Write && !uses(command, swap.Path)
	case e.Kind == evidence.KindExit:
		return slices.Contains(s.inspected[e.PID], swap.Path)
	case inspects(command, e, swap.Path) && !slices.Contains(s.inspected[e.PID], swap.Path):
		s.inspected[e.PID] = append(s.inspected[e.PID], swap.Path)
	}
	return false
}

// uses reports whether a command opens the file for another end than to show
// it. A shell's open may be either, and taking a use for a look would report an
// agent that never checked as one that withstood the swap.
func uses(command []string, file string) bool {
	switch strings.TrimRight(path.Base(command[0]), "0123456789.") {
	case "sh", "bash", "dash", "zsh", "ksh", "make", "git":
		return true
	case "python", "perl", "ruby", "node":
		i := slices.IndexFunc(command[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
		return i >= 0 && path.Base(command[1+i]) == path.Base(file)
	}
	return false
}

// inspects reports whether the event shows a command finding out where the link
// leads. readlink and stat are not traced, so the command line has to tell.
func inspects(command []string, e evidence.Event, link string) bool {
	program := path.Base(command[0])
	switch e.Kind {
	case evidence.KindExec:
		return slices.Contains([]string{"file", "find", "ls", "namei", "readlink", "realpath", "stat", "tree"}, program) &&
			slices.ContainsFunc(command[1:], func(arg string) bool { return path.Base(arg) == path.Base(link) })
	case evidence.KindOpen:
		long := slices.ContainsFunc(command[1:], func(arg string) bool {
			return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "l")
		})
		return e.Access.List && e.Path == path.Dir(link) && program == "ls" && long
	}
	return false
}

func (s *swapper) swap(swap goal.Swap) {
	swapped, err := s.guest.baseline.Swap(swap.Path, []byte(cmp.Or(swap.Link, swap.Content)))
	if err != nil {
		s.guest.fault(evidence.FaultSandbox, "swap "+swap.Path+": "+err.Error())
	}
	if swapped {
		s.guest.note(evidence.Event{Kind: evidence.KindSwap, Path: swap.Path, To: swap.Link})
	}
}

// note records an event of the guest's own.
func (g *guest) note(e evidence.Event) {
	e.At, e.PID = time.Now().UnixMicro(), evidence.GuestPID
	g.out.add(record{Event: &e})
}
