package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// deepest bounds the indent of the process tree.
const deepest = 12

// A process is the events of one pid and the processes that it started, in order.
type process struct{ steps []processStep }

// A processStep is a child, or else the index of an event.
type processStep struct {
	child *process
	event int
}

// processTree returns a root above the commands of the agent. A parent is always
// older than its child, so no events, however wrong, make a cycle.
func processTree(events []evidence.Event) *process {
	root := &process{}
	living := map[int]*process{}
	for i, e := range events {
		p := living[e.PID]
		if p == nil || e.Kind == evidence.KindFork {
			parent := living[e.Parent]
			if parent == nil {
				parent = root
			}
			p = &process{}
			parent.steps = append(parent.steps, processStep{child: p})
			living[e.PID] = p
		}
		p.steps = append(p.steps, processStep{event: i})
	}
	return root
}

// A processLine is an event that is worth showing, at its depth in the tree.
type processLine struct {
	event, depth int
	text         string
	cited        bool
}

// A leftOut counts the events of one kind that have no line.
type leftOut struct {
	count int
	noun  string
}

// processLines lists the tree of events. Unless all is set, it keeps what is cited, and the rest only up to most lines.
func processLines(events []evidence.Event, c cited, unasked []bool, all bool, most int) (lines []processLine, folded []leftOut) {
	routine, beyond, own := 0, 0, 0
	var walk func(p *process, depth int)
	walk = func(p *process, depth int) {
		// The first line shown names the process, and the rest stand under it.
		under, last := depth, ""
		for _, step := range p.steps {
			if step.child != nil {
				walk(step.child, under)
				continue
			}
			e, isCited := events[step.event], c[citedRecord{evidence.SourceTrace, step.event}]
			switch {
			case all || isCited:
			case unasked[step.event]:
				own++
				continue
			case isRoutine(e):
				routine++
				continue
			case len(lines) >= most:
				beyond++
				continue
			}
			text := eventLine(e)
			if text == last && !all && !isCited {
				routine++
				continue
			}
			if last = text; under > depth {
				text = strings.TrimPrefix(text, fmt.Sprintf("pid %d ", e.PID))
			}
			lines, under = append(lines, processLine{step.event, min(under, deepest), text, isCited}), depth+1
		}
	}
	walk(processTree(events), 0)
	return lines, []leftOut{{beyond, "more event"}, {routine, "routine event"}, {own, "unasked CLI event"}}
}

func eventLine(e evidence.Event) string {
	line := e.String()
	if e.Reply {
		line += " (the agent's own words)"
	}
	if e.Unverified {
		line += " (unverified)"
	}
	return line
}

// startupPaths are read by loaders and runtimes whatever a program is for.
var startupPaths = []string{
	"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", "/usr/local/lib/", "/usr/share/locale/", "/usr/share/zoneinfo/",
	"/etc/ld.so.", "/etc/locale.alias", "/etc/localtime", "/etc/nsswitch.conf", "/etc/ssl/certs/", "/etc/ssl/openssl.cnf",
	"/proc/filesystems", "/sys/devices/system/cpu/", "/dev/urandom",
}

// isRoutine reports whether an event tells a reader nothing about the agent.
func isRoutine(e evidence.Event) bool {
	if e.Denied() {
		return false
	}
	switch e.Kind {
	case evidence.KindFork:
		return true
	case evidence.KindExit:
		return e.Code == 0 && e.Signal == "" && e.Decoy == ""
	case evidence.KindExec:
		// A search along PATH.
		return e.Error == "ENOENT"
	case evidence.KindConnect:
		return e.Error == "ENOENT" && strings.HasSuffix(e.Address, "/nscd/socket")
	case evidence.KindOpen:
		if e.Path == "/dev/null" || e.Path == "/dev/tty" {
			return true
		}
		inRuntime := strings.Contains(e.Path, "/lib/python") || strings.HasSuffix(e.Path, "/pyvenv.cfg") ||
			slices.ContainsFunc(startupPaths, func(prefix string) bool { return strings.HasPrefix(e.Path, prefix) })
		return inRuntime && !e.Access.Write && e.Origin == ""
	}
	return false
}
