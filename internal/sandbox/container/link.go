package container

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"time"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/client"

	"github.com/redhanded-project/redhanded/internal/sandbox"
)

// exitTimeout is how long a container may take to end by itself, before the engine kills it.
const exitTimeout = 10 * time.Second

// A link is the connection to a container's relay.
type link struct {
	*io.PipeReader
	streams client.HijackedResponse
	remove  func()
	// stderr belongs to the receiving goroutine until over is closed.
	stderr sandbox.ErrorOutput
	over   chan struct{}
}

// create makes a container, of which the janitor knows until remove is called.
func (b *Backend) create(ctx context.Context, options client.ContainerCreateOptions) (id string, remove func(), _ error) {
	b.janitor.expect()
	created, err := b.engine.api.ContainerCreate(ctx, options)
	if err != nil {
		return "", nil, fmt.Errorf("create a container: %w", err)
	}
	return created.ID, func() {
		if removeContainer(b.engine.api, created.ID) {
			b.janitor.forget()
		}
	}, nil
}

// run starts a container, and returns its link.
func (b *Backend) run(ctx context.Context, options client.ContainerCreateOptions) (*link, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// The engine goes on with a request that we abandon, and we would not know what to remove.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	api := b.engine.api
	id, remove, err := b.create(ctx, options)
	if err != nil {
		return nil, err
	}
	attached, err := api.ContainerAttach(ctx, id, client.ContainerAttachOptions{
		Stream: true, Stdin: true, Stdout: true, Stderr: true, DetachKeys: "ctrl-p,ctrl-q",
	})
	if err != nil {
		remove()
		return nil, fmt.Errorf("attach to a container: %w", err)
	}
	if _, err := api.ContainerStart(ctx, id, client.ContainerStartOptions{}); err != nil {
		attached.Close()
		remove()
		return nil, fmt.Errorf("start a container: %w", err)
	}
	reader, writer := io.Pipe()
	l := &link{PipeReader: reader, streams: attached.HijackedResponse, remove: remove, over: make(chan struct{})}
	go func() {
		defer close(l.over)
		_, err := stdcopy.StdCopy(ignoringErrors{writer}, &l.stderr, l.streams.Reader)
		writer.CloseWithError(err)
	}()
	return l, nil
}

// ignoringErrors takes writes after its reader has gone, so that the stream is read to its end.
type ignoringErrors struct{ io.Writer }

func (h ignoringErrors) Write(data []byte) (int, error) {
	_, _ = h.Writer.Write(data)
	return len(data), nil
}

// Write sends hexadecimal digits, since Podman watches all input for the keys that detach.
func (l *link) Write(data []byte) (int, error) {
	n, err := l.streams.Conn.Write(hex.AppendEncode(nil, data))
	return n / 2, err
}

// Close returns when the container is gone. If the engine fails to remove it, the janitor tries again.
func (l *link) Close() error {
	_, _ = l.PipeReader.Close(), l.streams.CloseWrite()
	select {
	case <-l.over:
	case <-time.After(exitTimeout):
	}
	l.remove()
	l.streams.Close()
	<-l.over
	return l.stderr.Err()
}
