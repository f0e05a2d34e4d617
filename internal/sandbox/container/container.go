// Package container is the back end for machines that have no user namespaces
// to give: each sandbox is a fresh container of Docker or Podman. In it, this
// same program starts the namespace back end's guest, and relays its link over
// the container's standard streams. It only isolates and connects.
package container

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"

	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/image"
	"github.com/redhanded-project/redhanded/internal/sandbox"
)

// Options says what runs in the containers.
type Options struct {
	// Image gives the programs. If it is nil, they are the host's.
	Image *image.Image
	// Guest is a Linux build of this version. If it is empty, this program or one beside it serves.
	Guest string
	// Runtime names an OCI runtime of the engine's; empty for its default.
	Runtime string
}

// Rights are what a container's first process starts with.
type Rights struct {
	ID           int
	Capabilities []string
}

func (r Rights) String() string {
	if len(r.Capabilities) == 0 {
		return fmt.Sprintf("user %d, no capabilities", r.ID)
	}
	return fmt.Sprintf("user %d with %v until the guest has started", r.ID, r.Capabilities)
}

// leastRightsFirst lists rights from the least. The second entry is for an engine with few
// user ids, such as a rootless one. The last is for a kernel that keeps user
// namespaces from ordinary users, as Ubuntu 24.04's does.
var leastRightsFirst = []Rights{
	{ID: sandbox.UnusedID},
	{ID: sandbox.NobodyID},
	{ID: 0, Capabilities: []string{"SYS_ADMIN", "SETUID", "SETGID"}},
}

// A Backend makes sandboxes on one engine.
type Backend struct {
	// Runtime is the OCI runtime that the containers get.
	Runtime string
	// Rights are the least with which a sandbox started.
	Rights Rights

	engine  *Engine
	image   *image.Image
	root    string
	janitor *janitor
	holder  *holder
}

// Open gives the engine the containers' root file system unless it has it, and
// tries a sandbox. The program must call RunIfChild first thing.
func (e *Engine) Open(ctx context.Context, options Options) (*Backend, error) {
	return e.open(ctx, options, leastRightsFirst)
}

func (e *Engine) open(ctx context.Context, options Options, choices []Rights) (b *Backend, err error) {
	b = &Backend{engine: e, image: options.Image, holder: new(holder)}
	if b.Runtime, err = e.runtime(options.Runtime); err != nil {
		return nil, err
	}
	if b.image == nil && (runtime.GOOS != "linux" || !e.local || e.desktop || e.Arch != runtime.GOARCH) {
		return nil, errors.New("the engine runs on another system than this one, whose programs it cannot borrow: " +
			"give it some with --image")
	}
	program, err := findGuest(options.Guest, e.Arch)
	if err != nil {
		return nil, err
	}
	if b.image != nil {
		if err := sandbox.CanRun(program, b.image); err != nil {
			return nil, err
		}
	}
	if b.root, err = e.provideRoot(ctx, program, b.image); err != nil {
		return nil, fmt.Errorf("give %s the sandbox's image: %w", e.Name, err)
	}
	if b.janitor, err = startJanitor(e.Host); err != nil {
		return nil, fmt.Errorf("start the process that removes left containers: %w", err)
	}
	e.removeStale(ctx)
	for _, b.Rights = range choices {
		if err = sandbox.Start(b.Start).Try(ctx); err == nil {
			return b, nil
		}
		if ctx.Err() != nil {
			break
		}
	}
	b.Close()
	return nil, fmt.Errorf("in a container of %s with the runtime %s: %w", e.Name, b.Runtime, err)
}

// Close ends the janitor, which first removes any container that is left. A process that exits need not call it.
func (b *Backend) Close() {
	b.holder.remove()
	b.janitor.dismiss()
}

// Start implements sandbox.Start.
func (b *Backend) Start(ctx context.Context, spec guest.Spec) (*guest.Session, error) {
	var binds []bind
	if b.image == nil {
		spec.Links, binds = sandbox.HostLinks(), hostBinds()
	} else {
		spec = sandbox.WithImage(spec, b.image)
	}
	mounts := spec.Mounts
	spec.Mounts = nil
	for i, mount := range mounts {
		inside := mountsDir + "/" + strconv.Itoa(i)
		binds = append(binds, bind{Source: mount.Source, Target: inside})
		spec.Mounts = append(spec.Mounts, guest.Mount{Source: inside, Target: mount.Target})
	}
	options, err := b.describe(relayConfig{IsImage: b.image != nil, Binds: binds})
	if err != nil {
		return nil, err
	}
	if len(spec.Underlays) > 0 {
		options.HostConfig.VolumesFrom = []string{b.holder.id + ":ro"}
	}
	link, err := b.run(ctx, options)
	if err != nil {
		return nil, err
	}
	return guest.Connect(ctx, link, spec)
}
