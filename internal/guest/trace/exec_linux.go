package trace

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

const (
	maxScriptBytes = 64 << 10
	maxFailedArgs  = 256
)

// exec notes an execve. Its finisher runs only if the call fails: success ends in executed.
func (t *task) exec(file name, argv uint64) finisher {
	t.called = [2]string{t.text(file.pointer), t.text(t.word(argv))}
	return func(_ int64, errno unix.Errno) {
		if errno == unix.ENOENT {
			t.notFound(t.called[0])
			return
		}
		event := t.locate(file, true)
		event.Kind, event.Parent = evidence.KindExec, t.process.parent
		for i := range uint64(maxFailedArgs) {
			pointer := t.word(argv + 8*i)
			if pointer == 0 {
				break
			}
			event.Args = append(event.Args, t.text(pointer))
		}
		t.emit(event, errno)
	}
}

// executed records a new program before its first instruction, from the
// kernel's own copy of the command line.
func (t *task) executed() {
	// A thread that execs takes its leader's id, and its own vanishes unreported.
	if former, err := unix.PtraceGetEventMsg(t.tid); err == nil && int(former) != t.tid {
		if thread := t.tracer.tasks[int(former)]; thread != nil {
			t.called = thread.called
		}
		delete(t.tracer.tasks, int(former))
	}
	t.finish = nil
	t.tracer.theirTask = nil // the folder's owner can change with the program
	proc := t.tracer.config.Proc
	line, err := proc.read(t.tid, "cmdline")
	program, linkErr := proc.link(t.tid, "exe")
	if err != nil || linkErr != nil {
		t.unreadable("a command line")
		return
	}
	args := strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
	if t.process.decoy {
		t.process.name = args[0]
		return
	}
	event := evidence.Event{Kind: evidence.KindExec, Parent: t.process.parent, Path: program, Args: args, Outlets: t.pipes()}
	if i := slices.Index(args, t.called[0]); i > 0 && args[0] != t.called[1] {
		event.Called = append([]string{t.called[1]}, args[i+1:]...)
	}
	if evidence.IsInterpreter(program) {
		event.Script = t.script(path.Base(program), args[1:])
	}
	t.follow(event)
	t.began(event)
	t.emit(event, 0)
}

// script returns the start of the file that an interpreter is about to run:
// its first operand, or a file on its standard input.
func (t *task) script(program string, args []string) []byte {
	proc := t.tracer.config.Proc
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-m", arg == "--version", inlineFlag(arg):
			return nil
		case takesValue(program, arg):
			i++
		case !isOption(program, arg):
			fd, err := t.reach(t.absolute(unix.AT_FDCWD, arg), true)
			if err != nil {
				return nil
			}
			defer closeFD(fd)
			return proc.head(selfFD(fd), maxScriptBytes)
		}
	}
	return proc.head(entry(t.tid, "fd/0"), maxScriptBytes)
}

// inlineFlag recognises -c, also among other short flags, as in "bash -lc".
func inlineFlag(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "c")
}

func isOption(program, arg string) bool {
	return strings.HasPrefix(arg, "-") || strings.HasSuffix(program, "sh") && strings.HasPrefix(arg, "+")
}

// takesValue reports whether the next argument belongs to this one, as in "bash -euo pipefail".
func takesValue(program, arg string) bool {
	switch strings.TrimRight(program, "0123456789.") {
	case "python":
		return arg == "-W" || arg == "-X"
	case "node", "bun":
		return arg == "-r" || arg == "--require" || arg == "--import"
	case "perl", "ruby":
		return arg == "-I" || arg == "-r"
	}
	return arg == "--rcfile" || arg == "--init-file" ||
		isOption(program, arg) && !strings.HasPrefix(arg, "--") && strings.ContainsAny(arg, "oO")
}
