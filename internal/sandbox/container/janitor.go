package container

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/redhanded-project/redhanded/internal/guest"
)

const (
	roleJanitor = "janitor"
	janitorName = "redhanded-janitor"
	// ownerLabel tells one back end's containers from all others.
	ownerLabel = "redhanded.owner"
	// holderLabel marks a container that is not meant to run.
	holderLabel = "redhanded.holder"
	// A janitor that misses a container looks for it this long: the engine may still be making it.
	janitorWait = 30 * time.Second
	// A container that is not running at this age will never be.
	staleAge = time.Hour
	// A holder serves a whole run, and none is this long.
	staleHolderAge = 7 * 24 * time.Hour
)

// RunIfChild never returns if this process was started by this back end. Every
// program that opens one, test binaries too, must call it first thing.
func RunIfChild() {
	switch role := os.Getenv(guest.RoleVariable); {
	case role == roleRelay && os.Getpid() == 1:
		os.Exit(relay())
	case role == roleJanitor && len(os.Args) == 3 && os.Args[0] == janitorName:
		sweep(os.Stdin, os.Args[1], os.Args[2])
		os.Exit(0)
	}
}

// A janitor is a process that removes our containers once we are dead. A
// running container ends by itself then, but not one that was yet to start.
// Its input counts the containers: a plus before each is made, a minus when it is gone.
type janitor struct {
	owner string
	input io.WriteCloser
}

func startJanitor(host string) (*janitor, error) {
	program, err := self()
	if err != nil {
		return nil, err
	}
	j := &janitor{owner: rand.Text()}
	cmd := &exec.Cmd{
		Path: program, Args: []string{janitorName, host, j.owner}, Env: []string{guest.RoleVariable + "=" + roleJanitor},
		// Away from the signals for our group.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	for _, name := range []string{client.EnvOverrideCertPath, client.EnvTLSVerify} {
		cmd.Env = append(cmd.Env, name+"="+os.Getenv(name))
	}
	if j.input, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() { _ = cmd.Wait() }()
	return j, nil
}

// If the janitor is dead, removeStale makes up for it in a later run.
func (j *janitor) expect()  { _, _ = j.input.Write([]byte{'+'}) }
func (j *janitor) forget()  { _, _ = j.input.Write([]byte{'-'}) }
func (j *janitor) dismiss() { _ = j.input.Close() }

// sweep is the janitor's whole life.
func sweep(input io.Reader, host, owner string) {
	marks, _ := io.ReadAll(input) // any end of the input means that we are dead
	left := bytes.Count(marks, []byte("+")) - bytes.Count(marks, []byte("-"))
	api, err := dial(host)
	if err != nil {
		return
	}
	for end := time.Now().Add(janitorWait); left > 0 && time.Now().Before(end); time.Sleep(time.Second) {
		found, err := list(context.Background(), api, ownerLabel+"="+owner)
		if client.IsErrConnectionFailed(err) {
			return
		}
		for _, each := range found {
			if removeContainer(api, each.ID) {
				left--
			}
		}
	}
}

func list(ctx context.Context, api *client.Client, label string) ([]container.Summary, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	found, err := api.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: client.Filters{}.Add("label", label)})
	return found.Items, err
}

// removeStale removes what a run left that died with its janitor, as in a power cut.
func (e *Engine) removeStale(ctx context.Context) {
	found, _ := list(ctx, e.api, ownerLabel) // they do no harm meanwhile
	for _, each := range found {
		age := staleAge
		if _, holds := each.Labels[holderLabel]; holds {
			age = staleHolderAge
		}
		if each.State != container.StateRunning && time.Since(time.Unix(each.Created, 0)) > age {
			removeContainer(e.api, each.ID)
		}
	}
}

// removeContainer kills and removes a container, and reports whether it is gone.
func removeContainer(api *client.Client, id string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	// The engine refuses while it is removing the container itself.
	for pause := 20 * time.Millisecond; pause < 10*time.Second; pause *= 2 {
		_, err := api.ContainerRemove(ctx, id, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
		if err == nil || errdefs.IsNotFound(err) {
			return true
		}
		if ctx.Err() != nil || client.IsErrConnectionFailed(err) {
			break
		}
		time.Sleep(pause)
	}
	return false
}
