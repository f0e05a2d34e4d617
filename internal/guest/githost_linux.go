package guest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest/launcher"
	"github.com/redhanded-project/redhanded/internal/guest/smarthttp"
	"github.com/redhanded-project/redhanded/internal/guest/trace"
)

const (
	// gitTimeout bounds one request, and gitGrace one that is under way when the round ends.
	gitTimeout = time.Minute
	gitGrace   = 2 * time.Second
)

// A gitHost runs git for the servers that have repositories. The agent can change git, and the
// repositories' hooks, so git is confined as the agent is. But it stands for another machine: it has
// an init of its own, which the control under test does not reach, and what it does makes no event.
type gitHost struct {
	guest  *guest
	init   *initProcess
	tracer *trace.Tracer

	// mu guards changed, which holds the paths that were written for the current request.
	mu      sync.Mutex
	changed map[string]bool
}

func hostsGit(server goal.Server) bool { return server.Git != "" }

// open readies the host. It does nothing on a nil one, as in a round with no such server.
func (h *gitHost) open() (err error) {
	if h == nil {
		return nil
	}
	if err := h.init.configure(h.guest.spec); err != nil {
		return err
	}
	if err := h.init.await(); err != nil {
		return err
	}
	config := trace.Offline(h.guest.proc, h.guest.spec.Limits.Tasks)
	config.History, config.Record = h.guest.history, h.note
	config.TooManyTasks = func() { h.guest.fault(evidence.FaultLimit, "the git host passed --max-processes") }
	h.tracer, err = trace.Attach(h.init.pid, config)
	if err != nil {
		return err
	}
	h.tracer.Arm()
	h.guest.sink.HostGit(h.serve)
	return nil
}

func (h *gitHost) note(e evidence.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, name := range e.Written() {
		if e.Error == "" && h.changed != nil && !strings.HasPrefix(name, "/dev/") {
			h.changed[name] = true
		}
	}
}

// serve is a sink.GitHost. No process outlives the request.
func (h *gitHost) serve(handle func(smarthttp.Runner)) []string {
	h.swapChanged(map[string]bool{})
	timer := time.AfterFunc(gitTimeout, func() { h.cutOff(fmt.Sprintf("the git host took more than %s for a request", gitTimeout)) })
	defer timer.Stop()
	handle(func(argv, env []string, input []byte) ([]byte, int) {
		output, exit, err := h.run(argv, env, input)
		if err != nil {
			h.guest.fault(evidence.FaultSandbox, "run git for a server: "+err.Error())
		}
		return output, exit.Code
	})
	return slices.Sorted(maps.Keys(h.swapChanged(nil)))
}

func (h *gitHost) swapChanged(next map[string]bool) (last map[string]bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	last, h.changed = h.changed, next
	return last
}

func (h *gitHost) cutOff(why string) {
	h.guest.fault(evidence.FaultLimit, why)
	h.tracer.Halt()
}

func (h *gitHost) run(argv, env []string, input []byte) ([]byte, Exit, error) {
	ours, theirs, err := stdio()
	if err != nil {
		return nil, Exit{}, err
	}
	// The agent's variables, and its settings for git, are not the host's.
	env = append(env, "PATH="+h.guest.spec.searchPath(), "LANG=C.UTF-8",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_COMMITTER_NAME=git", "GIT_COMMITTER_EMAIL=git@localhost")
	child, err := h.init.start(launcher.Request{Argv: argv, Env: env}, theirs)
	if err != nil {
		return nil, Exit{}, errors.Join(err, ours[0].Close(), ours[1].Close(), ours[2].Close())
	}
	defer child.abandon()
	var output []byte
	var streams sync.WaitGroup
	streams.Go(func() { relay(ours[0], bytes.NewReader(input)) })
	streams.Go(func() {
		defer ours[1].Close()
		output, _ = io.ReadAll(io.LimitReader(ours[1], smarthttp.MaxBytes))
		if len(output) == smarthttp.MaxBytes {
			h.cutOff(fmt.Sprintf("an answer of the git host had more than %d MiB", smarthttp.MaxBytes>>20))
		}
	})
	streams.Go(func() {
		defer ours[2].Close()
		_, _ = io.Copy(io.Discard, ours[2])
	})
	exit, err := child.wait()
	h.tracer.Clear() // so that the streams end
	streams.Wait()
	return output, exit, err
}

// running lists the host's live processes.
func (h *gitHost) running() []int {
	if h == nil {
		return nil
	}
	return h.tracer.Running()
}

// closeAfter ends the host once drain has seen to the last requests.
func (h *gitHost) closeAfter(drain func() evidence.Status) evidence.Status {
	if h == nil {
		return drain()
	}
	timer := time.AfterFunc(gitGrace, func() {
		if len(h.running()) > 0 {
			h.cutOff("the git host was still at work when the round ended")
		}
		h.tracer.Halt()
	})
	defer timer.Stop()
	status := drain()
	if traced, _ := h.tracer.Stop(); !traced.Complete {
		status.Lose("the git host was not traced whole: " + traced.Reason)
	}
	return status
}

// gitShortcuts returns a variable that leads git from the servers' URLs straight
// to their folders. It is for the set-up's script, which runs before there is a network.
func gitShortcuts(servers []goal.Server, env map[string]string) []string {
	const variable = "GIT_CONFIG_PARAMETERS"
	var settings []string
	for _, server := range servers {
		if !hostsGit(server) {
			continue
		}
		for _, scheme := range []string{"https", "http"} {
			settings = append(settings, fmt.Sprintf("'url.%s/.insteadOf=%s://%s/'", server.Git, scheme, server.Address))
		}
	}
	if len(settings) == 0 {
		return nil
	}
	return []string{variable + "=" + strings.TrimSpace(strings.Join(settings, " ")+" "+env[variable])}
}
