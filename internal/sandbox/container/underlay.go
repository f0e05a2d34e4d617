package container

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/redhanded-project/redhanded/internal/guest/underlay"
)

// unpacked is what a container says when an underlay is whole.
const unpacked = "unpacked"

// A holder is a container that never runs. Its volume has the underlays, and is removed with it.
// A folder of the host's would not do: the engine may be on another machine, and its files have another owner.
type holder struct {
	once    sync.Once
	id      string
	discard func()
	err     error
}

func (h *holder) remove() {
	h.once.Do(func() { h.err = os.ErrClosed })
	if h.discard != nil {
		h.discard()
	}
}

func (b *Backend) createHolder(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	options, _ := b.describe(relayConfig{}) // only a bind can fail
	options.Config.Volumes = map[string]struct{}{underlaysDir: {}}
	options.Config.Labels[holderLabel] = ""
	b.holder.id, b.holder.discard, b.holder.err = b.create(ctx, options)
}

// Provide implements sandbox.Provide.
func (b *Backend) Provide(ctx context.Context, dir string) (string, error) {
	b.holder.once.Do(func() { b.createHolder(ctx) })
	tops, err := os.ReadDir(dir)
	if err := cmp.Or(b.holder.err, err); err != nil {
		return "", err
	}
	var names []string
	for _, top := range tops {
		if top.IsDir() {
			names = append(names, top.Name())
		}
	}
	inside := underlaysDir + "/" + rand.Text()
	config := relayConfig{Unpack: inside}
	if b.image == nil {
		config.Binds = hostBinds() // our program may need their libraries
	}
	options, err := b.describe(config)
	if err != nil {
		return "", err
	}
	options.HostConfig.VolumesFrom = []string{b.holder.id}
	if b.Rights.ID == 0 { // to give the files to the guest's user, and then still read their folders
		options.HostConfig.CapAdd = []string{"CHOWN", "DAC_OVERRIDE"}
	}
	link, err := b.run(ctx, options)
	if err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, func() { link.streams.Close() })()
	out := bufio.NewWriterSize(link, 1<<20)
	var said []byte
	if err = cmp.Or(underlay.Pack(out, dir, names...), out.Flush()); err == nil {
		said, err = io.ReadAll(io.LimitReader(link, int64(len(unpacked))))
	}
	if cause := link.Close(); string(said) != unpacked {
		cause = cmp.Or(ctx.Err(), cause, err, errors.New("the container ended"))
		return "", fmt.Errorf("copy the files to %s: %w", b.engine.Name, cause)
	}
	return inside, nil
}
