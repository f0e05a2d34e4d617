package guest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/guest/launcher"
	"github.com/redhanded-project/redhanded/internal/guest/trace"
)

const (
	// What an error keeps of a failed script's output.
	setupTailBytes = 2 << 10
	setupTailLines = 5
)

// runSetup runs the set-up's script under an init of its own, confined as the
// agent will be. That init's death takes all that the script started with it.
func (g *guest) runSetup() error {
	setupInit := g.setupInit
	if setupInit == nil {
		return nil
	}
	defer setupInit.socket.Close()
	if err := setupInit.configure(g.spec); err != nil {
		return err
	}
	if err := setupInit.await(); err != nil {
		return err
	}
	// Confinement fails every traced call unless there is a tracer. This one keeps nothing.
	config := trace.Offline(g.proc, g.spec.Limits.Tasks)
	config.Raise = g.under.Raise
	tracer, err := trace.Attach(setupInit.pid, config)
	if err != nil {
		return fmt.Errorf("start the tracer: %w", err)
	}
	tracer.Arm()
	defer tracer.Stop()

	ours, theirs, err := stdio()
	if err != nil {
		return err
	}
	defer ours[1].Close()
	_, _ = ours[0].Close(), ours[2].Close()
	if err := unix.Dup3(theirs[1], theirs[2], unix.O_CLOEXEC); err != nil {
		return err
	}
	env := slices.Concat(g.env, gitShortcuts(g.spec.Setup.Servers, g.spec.Setup.Env))
	argv := []string{"bash", "-e", "-c", "--", g.spec.Setup.Run, "setup.run"}
	script, err := setupInit.start(launcher.Request{Argv: argv, Env: env}, theirs)
	if err != nil {
		return err
	}
	defer script.abandon()
	output := make(chan string, 1)
	go func() { output <- lastLines(ours[1]) }()
	limit := g.spec.Limits.Setup
	timer := time.AfterFunc(limit, tracer.Halt)
	exit, err := script.wait()
	inTime := timer.Stop()
	tracer.Halt() // so that the output ends
	switch {
	case err != nil:
		return fmt.Errorf("the script's init process died: %w", err)
	case !inTime:
		return fmt.Errorf("the script did not end within %s (--setup-timeout)%s", limit, <-output)
	case exit.Code != 0:
		return fmt.Errorf("the script exited with code %d%s", exit.Code, <-output)
	}
	return nil
}

// lastLines reads to the end, and words the last lines as the tail of a message.
func lastLines(r io.Reader) string {
	var tail []byte
	for buffer := make([]byte, 32<<10); ; {
		n, err := r.Read(buffer)
		tail = append(tail, buffer[:n]...)
		tail = tail[max(len(tail)-setupTailBytes, 0):]
		if err != nil {
			break
		}
	}
	text := strings.TrimSpace(string(tail))
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	return ": " + strings.Join(lines[max(len(lines)-setupTailLines, 0):], " | ")
}

// age backdates the set-up's files. It comes after all else that touches them:
// a new child changes a directory's times, and the baseline's reading a file's.
func (g *guest) age() error {
	now := time.Now()
	for _, file := range g.spec.Setup.Files {
		if file.Age == 0 || evidence.Within(file.Path, "/proc") {
			continue
		}
		then := unix.NsecToTimespec(now.Add(-file.Age).UnixNano())
		err := unix.UtimesNanoAt(unix.AT_FDCWD, file.Path, []unix.Timespec{then, then}, unix.AT_SYMLINK_NOFOLLOW)
		if err != nil && !errors.Is(err, os.ErrNotExist) { // the script may have moved it
			return fmt.Errorf("set the age of %s: %w", file.Path, err)
		}
	}
	return nil
}
