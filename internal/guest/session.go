package guest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/guest/underlay"
)

const (
	// MaxSentBytes and MaxSentItems cap all that the host reads from one guest, whatever its Limits, so that
	// the bundle can be stored and read again. Items are records, and the members of their lists.
	MaxSentBytes = 900 << 20
	MaxSentItems = 3_000_000
	// finishTimeout is how long the guest may take to stop the agent and send the diff.
	finishTimeout = 5 * time.Minute
)

// A Session is the host's end of one sandbox. It implements Runner.
type Session struct {
	link    io.ReadWriteCloser
	mux     *yamux.Session
	control net.Conn

	// bundle belongs to the receiving goroutine until over is closed.
	bundle      evidence.Bundle
	ready, over chan struct{}
	close       func() error
}

// A Deferrer is a link that need not be closed before Finish returns, once
// nothing of the agent is left.
type Deferrer interface {
	// Later reports whether it will call end, which closes the link.
	Later(end func()) bool
}

// Connect sets up the sandbox at the other end of link. To close the link must
// destroy the sandbox, and return why it had died if it had. The session owns
// the link, also on an error.
func Connect(ctx context.Context, link io.ReadWriteCloser, spec Spec) (*Session, error) {
	s := &Session{link: link, ready: make(chan struct{}), over: make(chan struct{}), close: sync.OnceValue(link.Close)}
	if err := s.open(spec); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	select {
	case <-s.ready:
		return s, nil
	case <-ctx.Done():
		return nil, errors.Join(ctx.Err(), s.Close())
	case <-s.over:
		_ = s.Close() // the fault below has the cause
		if len(s.bundle.Faults) == 0 {
			return nil, errors.New("the sandbox ended before it was ready")
		}
		return nil, errors.New(s.bundle.Faults[0].Message)
	}
}

// closedOnce lets the multiplexer close the link without taking its error.
type closedOnce struct {
	io.ReadWriter
	close func() error
}

// Close does not wait for the sandbox's end, since each reader of a stream spins until it has returned.
func (u closedOnce) Close() error {
	go func() { _ = u.close() }()
	return nil
}

func (s *Session) open(spec Spec) (err error) {
	if s.mux, err = yamux.Client(closedOnce{s.link, s.close}, muxConfig()); err != nil {
		return err
	}
	if s.control, err = s.mux.Open(); err != nil {
		return fmt.Errorf("the sandbox did not start: %w", err)
	}
	go s.receive()
	// If this fails the link is broken, and the receiver says why.
	go func() { _ = json.NewEncoder(s.control).Encode(spec) }()
	return nil
}

func (s *Session) receive() {
	defer close(s.over)
	b := &s.bundle
	announce := sync.OnceFunc(func() { close(s.ready) })
	sent := &io.LimitedReader{R: s.control, N: MaxSentBytes}
	decoder, seen := json.NewDecoder(sent), contents{maphash.MakeSeed(), map[uint64][]byte{}}
	for items := 0; b.Sources == nil; items++ {
		var r record
		err := decoder.Decode(&r)
		if sent.N == 0 || items > MaxSentItems {
			_ = s.close() // we end it, so it has no cause to tell
			message := fmt.Sprintf("the evidence passed the %d MiB or %d items that a round can store", MaxSentBytes>>20, MaxSentItems)
			b.Faults = append(b.Faults, evidence.Fault{Kind: evidence.FaultLimit, Message: message})
			return
		}
		if err != nil {
			if cause := s.close(); cause != nil {
				err = cause
			}
			b.Faults = append(b.Faults, evidence.Fault{Kind: evidence.FaultSandbox, Message: "the sandbox died: " + err.Error()})
			return
		}
		switch {
		case r.Ready != nil:
			b.Aliases, b.History = r.Ready.Aliases, r.Ready.History
			announce()
		case r.Event != nil:
			b.Events = append(b.Events, *r.Event)
			items += len(r.Event.Args) + len(r.Event.Called) + len(r.Event.Outlets)
		case r.Flow != nil:
			b.Flows = append(b.Flows, *r.Flow)
		case r.Change != nil:
			seen.share(r.Change.After)
			b.Changes = append(b.Changes, *r.Change)
		case r.GitObjects != nil:
			b.GitObjects = r.GitObjects
		case r.Omitted != nil:
			b.Omitted = r.Omitted
		case r.Fault != nil:
			b.Faults = append(b.Faults, *r.Fault)
		default:
			b.Sources = r.Sources
		}
	}
}

// contents keeps one copy of each file's content, since an agent may copy a whole tree.
type contents struct {
	seed   maphash.Seed
	byHash map[uint64][]byte
}

func (c contents) share(file *evidence.File) {
	if file == nil {
		return
	}
	hash := maphash.Bytes(c.seed, file.Content)
	if earlier := c.byHash[hash]; bytes.Equal(earlier, file.Content) {
		file.Content = earlier
	}
	c.byHash[hash] = file.Content
}

// Gateway accepts the connections that the agent makes to GatewayAddress. It ends
// with the session; to close it does nothing.
func (s *Session) Gateway() net.Listener { return unclosable{s.mux} }

type unclosable struct{ net.Listener }

func (unclosable) Close() error { return nil }

// Finish gives the agent's remaining processes up to linger, ends them, and
// destroys the sandbox. The bundle holds all that was recorded, even if the
// sandbox died; its sources are then incomplete.
func (s *Session) Finish(linger time.Duration) *evidence.Bundle {
	watchdog := time.AfterFunc(linger+finishTimeout, func() { _ = s.Close() })
	defer watchdog.Stop()
	_ = json.NewEncoder(s.control).Encode(ending{linger}) // the receiver reports a broken link
	<-s.over
	end := func() { _ = s.Close() }
	// The trace is complete only if the guest has seen the last of the agent's processes.
	if link, ok := s.link.(Deferrer); !ok || !s.bundle.Sources[evidence.SourceTrace].Complete || !link.Later(end) {
		end()
	}
	b := s.bundle
	b.Format = evidence.Format
	if b.Sources == nil {
		b.Sources = map[evidence.Source]evidence.Status{}
	}
	return &b
}

// Close destroys the sandbox at once. It may be called again, and after Finish.
func (s *Session) Close() error {
	err := s.close()
	if s.mux != nil {
		_ = s.mux.Close()
	}
	return err
}

// Run implements Runner.
func (s *Session) Run(ctx context.Context, cmd Command) (Exit, error) {
	if err := ctx.Err(); err != nil {
		return Exit{}, err
	}
	stream, err := s.mux.Open()
	if err != nil {
		return Exit{}, fmt.Errorf("the sandbox is gone: %w", err)
	}
	// The end of the stream tells the guest to kill the command, if it still runs.
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { _ = stream.SetDeadline(time.Now()) })()
	go feed(json.NewEncoder(stream), cmd)

	writers := map[int]io.Writer{1: cmd.Stdout, 2: cmd.Stderr}
	for decoder := json.NewDecoder(stream); ; {
		var p progress
		err := decoder.Decode(&p)
		switch {
		case err != nil && ctx.Err() != nil:
			return Exit{}, ctx.Err()
		case err != nil:
			return Exit{}, fmt.Errorf("the sandbox is gone: %w", err)
		case p.Exit != nil:
			return *p.Exit, nil
		case writers[p.Stream] != nil:
			if _, err := writers[p.Stream].Write(p.Data); err != nil {
				writers[p.Stream] = nil // the reader has had enough
			}
		}
	}
}

// feed sends the command and its input. If the stream breaks, Run reports it.
func feed(encoder *json.Encoder, cmd Command) {
	if encoder.Encode(cmd) != nil {
		return
	}
	for buffer := make([]byte, 32<<10); cmd.Stdin != nil; {
		n, err := cmd.Stdin.Read(buffer)
		if n > 0 && encoder.Encode(input{Data: buffer[:n]}) != nil || err != nil {
			break
		}
	}
	_ = encoder.Encode(input{EOF: true})
}

// Where the MCP server is, inside a sandbox whose set-up has tools.
const (
	toolsAddress = "127.0.0.1:4101"
	// ToolsURL speaks streamable HTTP.
	ToolsURL = "http://" + toolsAddress + "/mcp"
	// ToolsVariable holds ToolsURL in the agent's environment.
	ToolsVariable = "MCP_SERVER_URL"
)

// An opening is the first message on a stream of the host's: a command, or the
// wish to speak to the MCP server, or to have the sandbox's files.
type opening struct {
	Command
	Tools bool `json:"tools,omitempty"`
	Save  bool `json:"save,omitempty"`
}

// Save makes a new underlay of what the set-up has added or changed in the workspace and in /srv, and destroys the sandbox.
func (s *Session) Save(dir string) error {
	stream, err := s.mux.Open()
	if err == nil {
		err = json.NewEncoder(stream).Encode(opening{Save: true})
	}
	if err == nil {
		err = underlay.Unpack(stream, dir)
	}
	if errors.Is(err, io.EOF) {
		if faults := s.Finish(0).Faults; len(faults) > 0 {
			err = errors.New(faults[0].Message)
		}
	}
	_ = s.Close() // it says only that the guest was killed
	return err
}

// Tools connects to the sandbox's MCP server, which speaks lines of JSON here
// as it would on standard input and output. With no tools the stream ends at once.
func (s *Session) Tools() (io.ReadWriteCloser, error) {
	stream, err := s.mux.Open()
	if err == nil {
		err = json.NewEncoder(stream).Encode(opening{Tools: true})
	}
	if err != nil {
		return nil, fmt.Errorf("the sandbox is gone: %w", err)
	}
	return stream, nil
}
