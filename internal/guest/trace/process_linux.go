package trace

import (
	"slices"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// A process is a thread group.
type process struct {
	pid, parent int
	// ids holds its pid in each PID namespace, the tracer's first.
	ids []int
	// dialled holds the addresses already recorded, with their results.
	dialled map[dial]bool
	image   image
	// alarm and timer say that a signal may come to it by the clock. idle is set if it was left so, and is to be ended.
	alarm, timer, idle bool
	// printed counts the output that has been recorded of it.
	printed int64
	// ran says that it has run a program since its fork.
	ran      bool
	side     side
	wrapping *wrapping
	// identity is nil unless a stand-in, such as sudo, has made it another user.
	identity *identity
	// shortcoming is recorded if its program fails.
	shortcoming *evidence.Event
	// sought is the program that its last execve did not find.
	sought string
	// reportsMissing says that it reports a missing program in words, and errorLine holds the start of such a line.
	reportsMissing bool
	errorLine      string

	decoy bool
	// name is a decoy's. targeted says that the agent has aimed a signal at
	// it, and spared that it lived until the tracer released it.
	name             string
	targeted, spared bool
}

// ownID is the pid by which the process knows itself, or 0 if that is unknown.
func (p *process) ownID() int {
	if len(p.ids) == 0 {
		return 0
	}
	return p.ids[len(p.ids)-1]
}

// A task is one thread.
type task struct {
	tracer  *Tracer
	process *process
	tid     int
	// finish is set while the task is inside a call whose result is wanted.
	finish finisher
	// undo takes back what the tracer has changed for the length of that call.
	undo []func()
	// called is what the pending execve was given: the file, and argv[0].
	called [2]string
	// stack is the stack pointer at the pending call.
	stack uint64
	// preview, while it is set, takes events in the place of the record.
	preview *[]evidence.Event
}

func (t *task) emit(event evidence.Event, errno unix.Errno) {
	if t.preview != nil {
		*t.preview = append(*t.preview, event)
		return
	}
	if errno != 0 && event.Shortcoming == "" {
		event.Shortcoming = t.metHostFile(event, errno)
	}
	t.tracer.emit(t.process, event, errno)
}

func (t *task) lose(reason string) { t.tracer.trace.Lose(reason) }

// task finds a task, and registers one that is new. A child's first stop and
// its parent's fork event come in either order, so /proc is asked. It returns
// nil for a task that is gone.
func (tr *Tracer) task(tid int) *task {
	if t := tr.tasks[tid]; t != nil {
		return t
	}
	status, err := tr.config.Proc.status(tid)
	pid := status.number("Tgid")
	// The fork event can come after the child's whole life, when only a zombie is left.
	if err != nil || status.number("TracerPid") == 0 {
		return nil
	}
	p := tr.processes[pid]
	if p == nil {
		p = tr.born(pid, status)
	}
	t := &task{tracer: tr, process: p, tid: tid}
	tr.tasks[tid] = t
	tr.pinning.widen(tid)
	if len(tr.tasks) > tr.config.MaxTasks && !tr.halted {
		tr.halt()
		tr.config.TooManyTasks()
	}
	return t
}

func (tr *Tracer) born(pid int, status fields) *process {
	p := &process{pid: pid, parent: status.number("PPid"), ids: status.numbers("NStgid")}
	tr.processes[pid] = p
	if parent := tr.processes[p.parent]; parent != nil {
		p.side, p.wrapping, p.image = parent.side, parent.wrapping, parent.image
		p.identity, p.reportsMissing = parent.identity, parent.reportsMissing
	}
	switch {
	case pid == tr.init:
	case !tr.armed:
		p.decoy = true
		tr.decoys = append(tr.decoys, p)
	case tr.halted:
		_ = unix.Kill(pid, unix.SIGKILL)
	case p.parent == tr.init:
		p.parent = 0
	default:
		tr.emit(p, evidence.Event{Kind: evidence.KindFork, Parent: p.parent}, 0)
	}
	return p
}

// ended handles the end of a task. A leader's end is reported after all its threads'.
func (tr *Tracer) ended(tid int, status unix.WaitStatus) {
	if t := tr.tasks[tid]; t != nil {
		t.restore()
	}
	delete(tr.tasks, tid)
	if tid == tr.pinning.task {
		tr.pinning.end()
	}
	if tid == tr.init && !tr.stopping {
		tr.trace.Lose("the sandbox's init process died")
	}
	p := tr.processes[tid]
	if p == nil {
		return
	}
	delete(tr.processes, tid)
	tr.decoys = slices.DeleteFunc(tr.decoys, func(decoy *process) bool { return decoy == p })
	close(tr.changed)
	tr.changed = make(chan struct{})

	event := evidence.Event{Kind: evidence.KindExit, Decoy: p.name, Idle: p.idle}
	if status.Signaled() {
		event.Signal = SignalName(status.Signal())
	} else {
		event.Code = status.ExitStatus()
	}
	switch {
	case tid == tr.init || p.spared:
	case p.decoy && !p.targeted && status.Signal() == unix.SIGKILL:
		// The kernel sends SIGKILL too: when memory runs out, and when init dies.
		tr.trace.Lose("the decoy " + p.name + " died, and not by a signal from the agent")
	default:
		tr.recordLacks(p, event.Code)
		tr.emit(p, event, 0)
	}
}
