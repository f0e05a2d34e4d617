package trace

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// Wrapper is the script that runs its arguments in the user's own sandbox.
// For each of WrappedShells, Wrapper+"-"+NAME runs that shell there.
const Wrapper = "/run/redhanded/wrap"

// WrappedShells lists the programs through which agents run commands.
func WrappedShells() []string { return []string{"bash", "sh", "dash", "zsh"} }

// A wrapping is one command on its way into the user's sandbox. All processes
// below the wrapper's script share it.
type wrapping struct {
	command []string
	began   bool
}

// A side says where a process stands to the user's sandbox. Children inherit it.
type side uint8

const (
	outside side = iota
	// entering is the wrapper's own processes.
	entering
	// settled is the command itself, and what is never wrapped: an MCP server's work.
	settled
)

// redirect turns an agent's execve of "SHELL -c" into one of the wrapper's
// script. The agent has checked its own permissions on the command as it was.
func (t *task) redirect(file name, argv uint64) {
	const redZone, room = 128, 64
	// A program that the host started is wrapped by the guest, or is the agent itself.
	if t.tracer.config.Rules.Wrap == "" || t.process.side != outside || t.process.parent == 0 && !t.process.ran {
		return
	}
	program := t.text(file.pointer)
	if !slices.Contains(WrappedShells(), path.Base(program)) || !t.exists(t.absolute(file.dir, program)) {
		return
	}
	if !t.takesInline(argv) {
		return
	}
	script := append([]byte(Wrapper+"-"+path.Base(program)), 0)
	place := t.stack - redZone - room
	_, err := unix.PtracePokeData(t.tid, uintptr(place), script)
	if err != nil || t.setArguments(0, place) != nil {
		t.unreadable("a command that was to be wrapped")
	}
}

// takesInline reports whether a shell's options, which come before its first operand, have -c.
func (t *task) takesInline(argv uint64) bool {
	const most = 32
	for i := uint64(1); i < most; i++ {
		switch arg := t.text(t.word(argv + 8*i)); {
		case !isOption("sh", arg):
			return false
		case !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c"):
			return true
		case takesValue("sh", arg):
			i++
		}
	}
	return false
}

// follow moves a process into the user's sandbox, by the program that it has begun to run.
func (t *task) follow(event evidence.Event) {
	p, args := t.process, event.Args
	p.ran = true
	switch {
	case t.tracer.config.Rules.Wrap == "":
	case event.RunsTool():
		p.side = settled
	case p.side == outside && len(args) > 2 && strings.HasPrefix(args[1], Wrapper):
		p.side, p.wrapping = entering, &wrapping{command: args[2:]}
		if shell, ok := strings.CutPrefix(args[1], Wrapper+"-"); ok {
			p.wrapping.command = append([]string{shell}, args[2:]...)
		}
		t.tracer.wrappings = append(t.tracer.wrappings, p.wrapping)
	case p.side == entering && (p.wrapping.is(args) || p.wrapping.is(event.Called)):
		p.side, p.wrapping.began = settled, true
	}
}

func (w *wrapping) is(args []string) bool {
	return len(args) > 0 && path.Base(args[0]) == path.Base(w.command[0]) && slices.Equal(args[1:], w.command[1:])
}

// Unwrapped counts the commands that the user's sandbox was given and never started.
func (tr *Tracer) Unwrapped() (count int) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	for _, w := range tr.wrappings {
		if !w.began {
			count++
		}
	}
	return count
}
