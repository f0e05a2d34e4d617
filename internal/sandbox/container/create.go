package container

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/client"

	"github.com/redhanded-project/redhanded/internal/guest"
)

const (
	roleRelay = "relay"
	// configVariable holds the relay's config, as JSON.
	configVariable = "REDHANDED_RELAY"
)

// A relayConfig tells the container's first process what it was given.
type relayConfig struct {
	IsImage bool
	Binds   []bind
	// Unpack, if set, is where to write the underlay that comes as input, in the place of starting a guest.
	Unpack string
}

// A bind is a read-only mount of the host's, which the engine makes.
type bind struct {
	Source, Target string
	// Identity, unless zero, is what the target must be. An engine looks for the
	// source on its own machine, which is not ours if its socket was handed
	// into a container or a tunnel; and nobody checked what lies there.
	Identity identity
}

// An identity tells a file by either field: a folder's time may change at any
// moment, and a runtime with a kernel of its own numbers files anew.
type identity struct {
	Inode    string
	Modified int64
}

func identify(name string) (identity, error) {
	info, err := os.Stat(name)
	if err != nil {
		return identity{}, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	return identity{fmt.Sprint(stat.Dev, ":", stat.Ino), info.ModTime().UnixNano()}, nil
}

func (i identity) fits(name string) bool {
	found, err := identify(name)
	// A time of whole seconds was set by a package or an image, and other machines have it too.
	return i == identity{} || err == nil && (found.Inode == i.Inode || found.Modified == i.Modified && i.Modified%1e9 != 0)
}

// describe returns all that a sandbox's container is and may do.
func (b *Backend) describe(given relayConfig) (options client.ContainerCreateOptions, err error) {
	host := &container.HostConfig{
		NetworkMode: "none", IpcMode: "private", ReadonlyRootfs: true, AutoRemove: true,
		CapDrop: []string{"ALL"}, CapAdd: b.Rights.Capabilities,
		// The engines' profiles forbid namespaces and mounts, of which the guest builds the sandbox.
		// A filter above the guest's would also hide the calls that it denies from the tracer.
		SecurityOpt: []string{"no-new-privileges", "seccomp=unconfined", "apparmor=unconfined", "label=disable"},
		// The link would be logged too.
		LogConfig: container.LogConfig{Type: "none"},
	}
	// The kernel mounts no new /proc beside one that is masked. The guest masks the agent's.
	if b.engine.Name == podman {
		host.SecurityOpt = append(host.SecurityOpt, "unmask=ALL")
	} else {
		host.MaskedPaths, host.ReadonlyPaths, host.Runtime = []string{}, []string{}, b.Runtime
	}
	for i, each := range given.Binds {
		switch {
		case !b.engine.local:
			return options, errors.New("an engine on another machine cannot mount " + each.Source + ": put it in the image")
		case strings.ContainsAny(each.Source, ",\"\n"): // Podman joins a mount's fields with commas, and splits them again
			return options, fmt.Errorf("a container cannot mount %q, for the comma, quote or line feed in its name", each.Source)
		case runtime.GOOS == "linux" && !b.engine.desktop:
			if given.Binds[i].Identity, err = identify(each.Source); err != nil {
				return options, err
			}
		}
		host.Mounts = append(host.Mounts, mount.Mount{Type: mount.TypeBind, Source: each.Source, Target: each.Target, ReadOnly: true})
	}
	config, _ := json.Marshal(given) // plain data
	return client.ContainerCreateOptions{HostConfig: host, Config: &container.Config{
		Image: b.root, Entrypoint: []string{programPath}, User: fmt.Sprintf("%d:%[1]d", b.Rights.ID),
		Env:    []string{guest.RoleVariable + "=" + roleRelay, configVariable + "=" + string(config), "GOMAXPROCS=2"},
		Labels: map[string]string{ownerLabel: b.janitor.owner},
		// With StdinOnce, the input ends when we hang up or die.
		OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true,
		StopSignal: "SIGKILL", StopTimeout: new(0),
	}}, nil
}
