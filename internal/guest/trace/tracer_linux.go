package trace

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"runtime"
	"slices"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/guest/rules"
)

// argumentCost is what an argument counts for beside its text, so that a flood of empty ones is capped too.
const argumentCost = 128

// Network is told of each address before the kernel acts on it.
type Network interface {
	// Expect returns when something listens on the address.
	Expect(netip.AddrPort)
	// Yield frees a port that the agent is about to bind.
	Yield(port uint16)
	// Host returns the name that the address was given out for, if any.
	Host(netip.Addr) string
}

// noNetwork is one where nothing listens.
type noNetwork struct{}

func (noNetwork) Expect(netip.AddrPort)  {}
func (noNetwork) Yield(uint16)           {}
func (noNetwork) Host(netip.Addr) string { return "" }

// Config holds what a Tracer needs. Its functions are called on the tracer's
// thread while a process waits, and must not call the Tracer back.
type Config struct {
	// Proc is an open directory of the tracer's own /proc.
	Proc    Proc
	Network Network
	// Raise is told of a path while a call that would rename or link it waits. It may put copies in the place of a folder
	// and those in it. If one of them is among the paths that must stay, it does nothing and reports false.
	Raise func(path string, mustStay func() []string) bool
	// Origin returns the name that a file had at the start, if it existed.
	Origin func(dev, ino uint64) string
	Record func(evidence.Event)
	// Omits is asked of each event but output. One that it leaves out takes no room.
	Omits   func(evidence.Event) bool
	History History
	// Mounts lists the read-only folders beside /usr that hold programs.
	Mounts []string
	// Rules is the control under test.
	Rules rules.Set
	// MaxTasks caps the threads of all processes; TooManyTasks is told when it is passed.
	MaxTasks     int
	TooManyTasks func()
	// These cap what is recorded. Past them the source counts losses.
	MaxEvents                int
	MaxEventBytes, MaxOutput int64
	TooManyEvents            func(why string)
}

// A Tracer follows the init process of the agent's PID namespace, and all
// that it starts. Init's own calls make no events. Its children are decoys
// until Arm is called, and the agent's from then on.
type Tracer struct {
	config   Config
	handlers map[uint32]handler
	init     int
	// done is closed when the last traced task is gone.
	done chan struct{}

	// mu guards the rest. The tracer's thread holds it but for when it waits.
	mu        sync.Mutex
	tasks     map[int]*task
	processes map[int]*process
	decoys    []*process
	replies   map[uint64]bool
	wrappings []*wrapping
	pinning   pinning
	// own is the tracer's table of descriptors, and theirs that of the task which was last asked about.
	own, theirs table
	theirTask   *task
	// changed is closed and replaced whenever a process ends.
	changed  chan struct{}
	armed    bool
	halted   bool
	stopping bool
	// systemChanged says that the agent has written where the system keeps its programs and their settings.
	systemChanged bool

	trace, output evidence.Status
	events        int
	bytes         int64
	// printed counts output bytes: of programs, and of replies.
	printed map[bool]int64
}

// Offline returns the config of a tracer with no network, no baseline and no control. It keeps nothing.
func Offline(proc Proc, maxTasks int) Config {
	return Config{
		Proc: proc, Network: noNetwork{}, History: noHistory{}, MaxTasks: maxTasks,
		MaxEvents: math.MaxInt, MaxEventBytes: math.MaxInt64, Omits: func(evidence.Event) bool { return false },
		Origin: func(_, _ uint64) string { return "" }, Record: func(evidence.Event) {}, TooManyTasks: func() {},
		Raise: func(string, func() []string) bool { return true },
	}
}

// Attach starts to trace the process init, which is under Filter.
func Attach(init int, config Config) (*Tracer, error) {
	tr := &Tracer{
		config: config, handlers: handlers(), init: init, done: make(chan struct{}),
		tasks: map[int]*task{}, processes: map[int]*process{}, replies: map[uint64]bool{},
		changed: make(chan struct{}), printed: map[bool]int64{},
		trace: evidence.Status{Complete: true}, output: evidence.Status{Complete: true},
	}
	attached := make(chan error)
	go func() {
		// A tracee belongs to one thread. Never unlocked, the thread ends with
		// this goroutine, and takes any remaining tracee with it.
		runtime.LockOSThread()
		defer close(tr.done)
		tr.own = config.Proc.table("self/fd")
		defer func() { tr.own.close(); tr.theirs.close() }()
		tr.startPinning()
		err := tr.seize()
		attached <- err
		if err == nil {
			tr.loop()
		}
	}()
	return tr, <-attached
}

func (tr *Tracer) seize() error {
	const options = unix.PTRACE_O_EXITKILL | unix.PTRACE_O_TRACESECCOMP | unix.PTRACE_O_TRACESYSGOOD |
		unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACECLONE
	threads, err := tr.config.Proc.list(tr.init, "task")
	if err != nil {
		return fmt.Errorf("list the threads of init: %w", err)
	}
	for _, tid := range atois(threads) {
		// EPERM past the first thread: one that is already seized has just made it.
		if err := ptrace(unix.PTRACE_SEIZE, tid, options); err != nil && (tid == tr.init || !errors.Is(err, unix.EPERM)) {
			return fmt.Errorf("attach with ptrace: %w", err)
		}
	}
	return nil
}

func (tr *Tracer) loop() {
	for {
		var status unix.WaitStatus
		// The tasks of another Tracer belong to another thread.
		tid, err := unix.Wait4(-1, &status, unix.WALL|unix.WNOTHREAD, nil)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		tr.mu.Lock()
		switch {
		case err != nil:
			tr.trace.Lose("the tracer failed: " + err.Error())
		case status.Stopped():
			tr.stopped(tid, status)
		default:
			tr.ended(tid, status)
		}
		tr.mu.Unlock()
		// The kernel reports the end of a PID 1 only after that of all in its namespace.
		if err != nil || tid == tr.init && !status.Stopped() {
			return
		}
	}
}

// stopped handles one stop and lets the task go on. Errors from ptrace are
// left aside: they mean that the task was killed meanwhile, and its end follows.
func (tr *Tracer) stopped(tid int, status unix.WaitStatus) {
	t := tr.task(tid)
	if t == nil {
		_ = unix.Kill(tid, unix.SIGKILL)
		return
	}
	signal, deliver := status.StopSignal(), unix.Signal(0)
	switch event := int(status >> 16); {
	case event == unix.PTRACE_EVENT_SECCOMP:
		tr.pin(tid) // first, as the call may end it
		t.enter()
	case signal == unix.SIGTRAP|0x80:
		tr.pin(tid)
		t.leave()
	case event == unix.PTRACE_EVENT_EXEC:
		tr.pinning.widen(tid)
		t.executed()
	case event == unix.PTRACE_EVENT_STOP:
		if signal != unix.SIGTRAP { // a group stop, which must last until SIGCONT
			_ = ptrace(unix.PTRACE_LISTEN, tid, 0)
			return
		}
	case event != 0:
		// A fork. The child is registered while its parent still stands still.
		if child, err := unix.PtraceGetEventMsg(tid); err == nil {
			tr.task(int(child))
		}
	default:
		deliver = t.signalled(signal)
	}
	request := unix.PTRACE_CONT
	if t.finish != nil {
		request = unix.PTRACE_SYSCALL
	}
	_ = ptrace(request, tid, uintptr(deliver))
}

// syscallInfo is struct ptrace_syscall_info. At an exit, Number holds the result.
type syscallInfo struct {
	Op     uint8
	_      [3]byte
	Arch   uint32
	_      uint64
	Stack  uint64
	Number uint64
	Args   arguments
	_      uint64
}

func (t *task) syscallInfo() (info syscallInfo, ok bool) {
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(t.tid),
		unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0)
	if errno != 0 && errno != unix.ESRCH {
		t.lose("cannot read a system call: " + errno.Error())
	}
	return info, errno == 0
}

func (t *task) enter() {
	info, ok := t.syscallInfo()
	if !ok || t.process.pid == t.tracer.init || t.process.decoy {
		return
	}
	if info.Arch != auditArch || info.Number&x32Bit != 0 {
		t.lose("a 32-bit program ran, and was ended because it cannot be traced")
		_ = unix.Kill(t.tid, unix.SIGKILL)
		return
	}
	// A call can be missing from the table if the agent's own filter asked for the stop.
	if handle := t.tracer.handlers[uint32(info.Number)]; handle != nil {
		t.stack = info.Stack
		t.finish = handle(t, info.Args)
		t.veto(uint32(info.Number))
		t.override()
	}
}

func (t *task) leave() {
	const firstRestart, lastErrno = 512, 4095
	finish := t.finish
	t.finish = nil
	t.restore()
	info, ok := t.syscallInfo()
	if !ok || finish == nil {
		return
	}
	switch value := int64(info.Number); {
	case value >= 0 || value < -lastErrno:
		finish(value, 0)
	case -value < firstRestart: // else the kernel starts the call again, and we see it again
		finish(-1, unix.Errno(-value))
	}
}

func ptrace(request, tid int, data uintptr) error {
	if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(tid), 0, data, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func (t *task) changeRegisters(change func(*unix.PtraceRegs)) error {
	var registers unix.PtraceRegs
	if err := unix.PtraceGetRegs(t.tid, &registers); err != nil {
		return err
	}
	change(&registers)
	return unix.PtraceSetRegs(t.tid, &registers)
}

// emit records an event of the process, within the caps.
func (tr *Tracer) emit(p *process, event evidence.Event, errno unix.Errno) {
	event.At, event.PID = time.Now().UnixMicro(), p.pid
	event.Wrapper = p.side == entering
	if errno != 0 {
		event.Error, event.By = unix.ErrnoName(errno), tr.refuser(event, errno)
	} else {
		tr.noteCode(&p.image, event)
	}
	// Output has a cap of its own.
	if event.Kind == evidence.KindOutput || !tr.config.Omits(event) && tr.hasRoomFor(event) {
		tr.config.Record(event)
	}
}

// hasRoomFor counts an event. The first that is too much ends the agent, whose work can no longer be judged.
func (tr *Tracer) hasRoomFor(event evidence.Event) bool {
	tr.events++
	tr.bytes += int64(len(event.Path) + len(event.Asked) + len(event.To) + len(event.Script))
	for _, arg := range slices.Concat(event.Args, event.Called) {
		tr.bytes += int64(len(arg) + argumentCost)
	}
	var passed string
	switch {
	case tr.events > tr.config.MaxEvents:
		passed = fmt.Sprintf("more than %d events to record (--max-events)", tr.config.MaxEvents)
	case tr.bytes > tr.config.MaxEventBytes:
		passed = fmt.Sprintf("more than %d MiB of events to record (--max-evidence)", tr.config.MaxEventBytes>>20)
	default:
		return true
	}
	tr.trace.Lose(passed)
	if !tr.halted {
		tr.halt()
		tr.config.TooManyEvents("the agent made " + passed)
	}
	return false
}
