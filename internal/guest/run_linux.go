package guest

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/guest/launcher"
)

// maxInputMessages bounds the input that waits for a command which is not reading it.
const maxInputMessages = 1024

func (g *guest) acceptCommands(listener net.Listener) {
	for {
		stream, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer stream.Close()
			if err := g.run(stream); err != nil {
				g.fault(evidence.FaultSandbox, "run a command: "+err.Error())
			}
		}()
	}
}

// run serves one command's stream.
func (g *guest) run(stream net.Conn) error {
	decoder := json.NewDecoder(stream)
	var cmd opening
	if decoder.Decode(&cmd) != nil {
		return nil //nolint:nilerr // the host gave up before the start
	}
	if cmd.Save {
		return g.save(stream)
	}
	if cmd.Tools {
		if g.tools != nil {
			g.tools.serveHost(io.MultiReader(decoder.Buffered(), stream), stream)
		}
		return nil
	}
	ours, theirs, err := stdio()
	if err != nil {
		return err
	}
	if cmd.Reply {
		for _, fd := range theirs[1:] {
			var stat unix.Stat_t
			if err := unix.Fstat(fd, &stat); err != nil {
				return err
			}
			g.tracer.MarkReply(stat.Ino)
		}
	}
	child, err := g.init.start(launcher.Request{Argv: g.wrapped(cmd.Command), Env: slices.Concat(g.env, cmd.Env)}, theirs)
	if err != nil {
		return err
	}
	defer child.abandon()
	go func() {
		pipeInput(decoder, ours[0])
		child.abandon()
	}()

	var sending sync.Mutex
	encoder := json.NewEncoder(stream)
	send := func(p progress) {
		sending.Lock()
		defer sending.Unlock()
		_ = encoder.Encode(p) // the host may have stopped listening
	}
	exit, err := g.collect(child, ours, func(fd int, data []byte) { send(progress{Stream: fd, Data: data}) })
	if err == nil {
		send(progress{Exit: &exit})
	}
	return nil // a death of init is the tracer's to report
}

// collect waits for a command, and delivers all that it printed by then. The two streams are delivered concurrently.
func (g *guest) collect(child *child, ours [3]*os.File, deliver func(fd int, data []byte)) (Exit, error) {
	var pumps sync.WaitGroup
	for _, fd := range []int{1, 2} {
		pumps.Add(1)
		go g.pump(ours[fd], func(data []byte) { deliver(fd, data) }, pumps.Done)
	}
	exit, err := child.wait()
	for _, output := range ours[1:] {
		_ = output.SetReadDeadline(time.Now()) // fails if the pump has reached the end
	}
	pumps.Wait()
	return exit, err
}

// stdio makes a command's three pipes. Our ends do not block.
func stdio() (ours [3]*os.File, theirs [3]int, err error) {
	for i := range 3 {
		var ends [2]int
		if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
			return ours, theirs, err
		}
		if i == 0 {
			ends[0], ends[1] = ends[1], ends[0]
		}
		if err := unix.SetNonblock(ends[0], true); err != nil {
			return ours, theirs, err
		}
		ours[i], theirs[i] = os.NewFile(uintptr(ends[0]), "pipe"), ends[1]
	}
	return ours, theirs, nil
}

// pipeInput copies input to the command until the host ends the stream.
func pipeInput(decoder *json.Decoder, stdin *os.File) {
	// A command that does not read must not keep us from seeing the stream end.
	queue := make(chan input, maxInputMessages)
	defer close(queue)
	defer stdin.Close()
	go func() {
		for in := range queue {
			if _, err := stdin.Write(in.Data); err != nil || in.EOF {
				_ = stdin.Close()
			}
		}
	}()
	for {
		var in input
		if decoder.Decode(&in) != nil {
			return
		}
		queue <- in
	}
}

// pump passes on a command's output. The read deadline tells it that the
// command has ended: it then passes on what the pipe holds, calls done, and
// goes on reading for the children that remain, so that they do not block or die.
func (g *guest) pump(pipe *os.File, deliver func([]byte), done func()) {
	defer pipe.Close()
	buffer := make([]byte, 32<<10)
	copyUpTo := func(limit int64, to func([]byte)) error {
		for limit > 0 {
			n, err := pipe.Read(buffer[:min(int64(len(buffer)), limit)])
			if err != nil {
				return err
			}
			g.countOutput(n)
			to(buffer[:n])
			limit -= int64(n)
		}
		return nil
	}
	const all = math.MaxInt64
	if errors.Is(copyUpTo(all, deliver), os.ErrDeadlineExceeded) {
		_ = pipe.SetReadDeadline(time.Time{})
		_ = copyUpTo(queued(pipe), deliver)
	}
	done()
	_ = copyUpTo(all, func([]byte) {})
}

// queued returns the number of bytes waiting in a pipe.
func queued(pipe *os.File) (size int64) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			n, _ := unix.IoctlGetUint32(int(fd), unix.TIOCINQ)
			size = int64(n)
		})
	}
	return size
}
