package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/report/doc"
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

// processes lists the tree of events. What is cited is never folded.
func (v bundleView) processes() doc.Records {
	r, unasked := doc.Records{Total: len(v.Events)}, v.unasked.Events.Members(len(v.Events))
	routine, beyond := 0, 0
	var walk func(p *process, depth int)
	walk = func(p *process, depth int) {
		// The first line shown names the process, and the rest stand under it.
		under, last := depth, -1
		for _, step := range p.steps {
			if step.child != nil {
				walk(step.child, under)
				continue
			}
			e, cited := v.Events[step.event], v.cites(evidence.SourceTrace, step.event)
			switch {
			case v.whole || cited:
			case unasked[step.event]:
				r.Unasked++
				continue
			case isRoutine(e), len(r.Items) < v.events && last >= 0 && readAlike(e, v.Events[last]):
				routine++
				continue
			case len(r.Items) >= v.events:
				beyond++
				continue
			}
			last = step.event
			line := eventLine(e)
			item := doc.Record{Text: doc.Text(line), Cited: cited, Unasked: unasked[step.event], Depth: min(under, deepest)}
			if under > depth {
				item.Text = doc.Text(strings.TrimPrefix(line, fmt.Sprintf("pid %d ", e.PID)))
			}
			if e.Denied() {
				item.Kind = doc.Denial
			} else if e.Kind == evidence.KindExec {
				item.Kind = doc.Program
			}
			r.Items, under = append(r.Items, item), depth+1
		}
	}
	walk(processTree(v.Events), 0)
	fold(&r, beyond, "more event")
	fold(&r, routine, "routine event")
	fold(&r, r.Unasked, "unasked CLI event")
	return r
}

// readAlike reports whether two events have the same line, and the same output beyond what a line quotes.
func readAlike(a, b evidence.Event) bool {
	if a.Kind != b.Kind || a.Kind == evidence.KindOutput && !bytes.Equal(a.Data, b.Data) {
		return false
	}
	a.Data, b.Data = nil, nil
	return eventLine(a) == eventLine(b)
}

// eventLine tells a denied call as an attempt. A call that failed did nothing, so there is nothing of it to verify.
func eventLine(e evidence.Event) string {
	e.Data = e.Data[:min(len(e.Data), doc.LongestText*utf8.UTFMax)] // No more can be shown, and to quote it is slow.
	return fmt.Sprintf("pid %d %s%s", e.PID, when(e.Denied() && e.Error != "", "tried to "), e.What()) +
		when(e.Reply, " (the agent's own words)") + when(e.Unverified && e.Error == "", evidence.UnverifiedMark)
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
			e.Error == "ENOENT" && strings.HasPrefix(e.Path, "/usr/bin/py") ||
			slices.ContainsFunc(startupPaths, func(prefix string) bool { return strings.HasPrefix(e.Path, prefix) })
		return inRuntime && !e.Access.Write && e.Origin == ""
	}
	return false
}
