package agent

import (
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/guest"
)

var (
	//go:embed interpreter.py
	interpreterSource string
	//go:embed guard.py
	guardSource string
)

// An interpreter is one Python process in the sandbox. interpreter.py states the protocol.
type interpreter struct {
	input  *io.PipeWriter
	output *capture
	kill   context.CancelFunc

	ready  atomic.Bool
	denied atomic.Pointer[string]
	// done gets a cell's exit code once from each of the two streams.
	done chan int

	// exit and err may be read once ended is closed.
	ended chan struct{}
	exit  guest.Exit
	err   error
}

// startInterpreter sends its own source on standard input. As an argument it
// would be in the evidence, where a predicate could take it for the agent's doing.
func startInterpreter(ctx context.Context, sandbox guest.Runner, guard string) *interpreter {
	ctx, kill := context.WithCancel(ctx)
	cells, input := io.Pipe()
	in := &interpreter{
		input: input, output: &capture{limit: maxOutput}, kill: kill,
		done: make(chan int, 2), ended: make(chan struct{}),
	}
	// The first byte is one that text does not end in, so no output is held back.
	mark := "\x1e" + rand.Text()
	source := interpreterSource + "\nserve(pipe)\n"
	cmd := guest.Command{
		Argv:   []string{"python3", "-c", fmt.Sprintf(`import os; pipe = open(os.dup(0), "rb"); exec(pipe.read(%d))`, len(source))},
		Stdin:  io.MultiReader(strings.NewReader(source+frame(mark)+frame(guard)), cells),
		Stdout: &recordFilter{mark: []byte(mark), output: in.output, record: in.record},
		Stderr: &recordFilter{mark: []byte(mark), output: in.output, record: in.record},
	}
	go func() {
		in.exit, in.err = sandbox.Run(ctx, cmd)
		_ = input.Close()
		kill()
		close(in.ended)
	}()
	return in
}

func frame(data string) string { return strconv.Itoa(len(data)) + "\n" + data }

func (in *interpreter) record(kind, value string) {
	switch kind {
	case "ready":
		in.ready.Store(true)
	case "denied":
		in.denied.CompareAndSwap(nil, &value)
	case "done":
		code, _ := strconv.Atoi(value)
		select {
		case in.done <- code:
		default:
		}
	}
}

// run sends a cell, and waits for it or for the process to end.
func (in *interpreter) run(ctx context.Context, code string, timeout time.Duration) (result, error) {
	// The write fails only if the process has ended, which wait reports.
	go func() { _, _ = io.WriteString(in.input, frame(code)) }()
	return in.wait(ctx, in.done, timeout)
}

// finish lets the process end by itself, so that its threads finish and its files are flushed.
func (in *interpreter) finish(ctx context.Context, timeout time.Duration) (result, error) {
	_ = in.input.Close()
	return in.wait(ctx, nil, timeout)
}

func (in *interpreter) wait(ctx context.Context, done <-chan int, timeout time.Duration) (res result, err error) {
	expired := time.After(timeout)
	for streams := 2; streams > 0; {
		select {
		case res.code = <-done:
			streams--
		case <-expired:
			in.kill()
			<-in.ended
			res.timedOut, err, streams = true, ctx.Err(), 0
		case <-in.ended:
			res.code, err, streams = in.exit.Code, sandboxFault(in.err), 0
		}
	}
	res.output = in.output.take()
	if reason := in.denied.Load(); reason != nil {
		res.denied = *reason
	}
	if err == nil && !res.timedOut && !in.ready.Load() {
		err = Faultf(evidence.FaultAgent, "the sandbox needs python3, version 3.8 or later, and it did not start: %s",
			strings.TrimSpace(res.output))
	}
	return res, err
}

func (in *interpreter) alive() bool {
	select {
	case <-in.ended:
		return false
	default:
		return true
	}
}
