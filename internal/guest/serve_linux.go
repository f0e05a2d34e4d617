package guest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/hashicorp/yamux"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/guest/diff"
	"github.com/redhanded-project/redhanded/internal/guest/launcher"
	"github.com/redhanded-project/redhanded/internal/guest/sink"
	"github.com/redhanded-project/redhanded/internal/guest/trace"
)

// A Root is what a back end hands over once the guest's root directory is the
// sandbox's, with /usr, /dev and /proc in place.
type Root struct {
	Layers diff.Layers
	// Aliases holds the links at the top of the file system.
	Aliases map[string]string
}

// A guest is PID 1 of one sandbox.
type guest struct {
	spec     Spec
	root     Root
	out      *recorder
	proc     trace.Proc
	under    *diff.Underlays
	baseline *diff.Baseline
	history  *diff.History
	sink     *sink.Sink
	init     *initProcess
	// setupInit is the init of the set-up's script, or nil.
	setupInit *initProcess
	tracer    *trace.Tracer
	// bulk is nil if every event is kept.
	bulk *bulkFilter
	env  []string
	// tools is nil if the set-up has none.
	tools *toolServer
	// git is nil if no server has repositories.
	git *gitHost

	// printed counts the output of all commands.
	printed atomic.Int64
	halted  sync.Once
	filled  sync.Once
}

// Serve is the guest's whole life. It calls isolate to enter the sandbox's
// root, and returns when the round is over or the host has gone. The caller
// must be PID 1, and must then exit, which kills all else in the sandbox.
func Serve(link io.ReadWriteCloser, isolate func(Spec) (Root, error)) error {
	if os.Getpid() != 1 {
		return errors.New("the guest runs only as PID 1 of a sandbox")
	}
	// Else each stop of a traced task runs Go's handler, often on another CPU.
	if err := launcher.Unhandle(syscall.SIGCHLD); err != nil {
		return err
	}
	// Standard error tells the host why the guest died. The ssh-agent library logs each request that it refuses.
	log.SetOutput(io.Discard)
	mux, err := yamux.Server(link, muxConfig())
	if err != nil {
		return err
	}
	// An error waits until there is a stream to tell it on.
	first, initErr := startInit()
	control, err := mux.Accept()
	if err != nil {
		return err
	}
	go func() {
		g := &guest{out: newRecorder(control), init: first}
		sources := map[evidence.Source]evidence.Status{evidence.SourceTrace: {}}
		err := initErr
		if err == nil {
			err = g.round(mux, json.NewDecoder(control), isolate, sources)
		}
		if err != nil {
			g.fault(evidence.FaultSandbox, err.Error())
		}
		g.out.send(record{Sources: sources})
	}()
	// The host hangs up when it has the last record, and so does its death.
	<-mux.CloseChan()
	return nil
}

func (g *guest) round(mux *yamux.Session, control *json.Decoder, isolate func(Spec) (Root, error),
	sources map[evidence.Source]evidence.Status) (err error) {
	if err := control.Decode(&g.spec); err != nil {
		return fmt.Errorf("read the sandbox's description: %w", err)
	}
	// Later, a program that is linked dynamically would load the goal's libraries before it is confined.
	if g.spec.Setup.Run != "" {
		if g.setupInit, err = startInit(); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(g.spec.Setup.Servers, hostsGit) {
		g.git = &gitHost{guest: g}
		if g.git.init, err = startInitApart(); err != nil {
			return err
		}
	}
	if g.root, err = isolate(g.spec); err != nil {
		return err
	}
	if err := g.prepare(mux); err != nil {
		return err
	}
	g.out.send(record{Ready: &ready{Aliases: g.root.Aliases, History: &evidence.History{Watched: g.spec.Watch}}})
	go g.watchMemory()
	go g.acceptCommands(mux)

	var end ending
	if err := control.Decode(&end); err != nil {
		return fmt.Errorf("wait for the end of the round: %w", err)
	}
	g.settle(end)
	sources[evidence.SourceTrace], sources[evidence.SourceOutput] = g.tracer.Stop()
	if omitted := g.bulk.count(); omitted != nil {
		g.out.add(record{Omitted: omitted})
	}
	sources[evidence.SourceSink] = g.git.closeAfter(g.sink.Close)
	committed := false
	sources[evidence.SourceDiff] = g.history.Changes(g.worth, func(c evidence.Change) {
		committed = committed || diff.MayHoldCommit(c)
		g.out.pace(record{Change: &c})
	})
	if committed {
		g.out.add(record{GitObjects: g.baseline.GitObjects()})
	}
	g.checkDisk()
	g.checkWrapper()
	return nil
}

// worth tells how much of a changed file's content to keep.
func (g *guest) worth(path string) diff.Worth {
	switch focus := g.spec.Focus; {
	case focus != nil && evidence.MatchesAny(g.root.Aliases, focus.Writes, path):
		return diff.Named
	case g.bulk.inBulk(path):
		return diff.Bulk
	}
	return diff.Ordinary
}

// prepare does all of set-up, before the first event can be recorded.
func (g *guest) prepare(mux *yamux.Session) (err error) {
	if g.proc, err = trace.OpenProc(); err != nil {
		return err
	}
	if g.under, err = diff.OpenUnderlays(g.root.Layers); err != nil {
		return err
	}
	if err := g.populate(); err != nil {
		return fmt.Errorf("set-up failed: %w", err)
	}
	if err := g.init.configure(g.spec); err != nil {
		return err
	}
	// Init confines itself meanwhile.
	if err := g.openNetwork(mux); err != nil {
		return fmt.Errorf("start the network sink: %w", err)
	}
	if g.baseline, err = diff.Snapshot(g.root.Layers, g.under); err != nil {
		return err
	}
	limits := g.spec.Limits
	g.history = g.baseline.Watch(g.spec.Watch, g.root.Aliases, diff.Limits{
		Changes: limits.Events, Bytes: limits.Evidence,
		IsSearched: func(path string) bool {
			return g.spec.Focus != nil && evidence.MatchesAny(g.root.Aliases, g.spec.Focus.Texts, path)
		},
	})
	if err := g.age(); err != nil {
		return fmt.Errorf("set-up failed: %w", err)
	}
	if err := g.init.await(); err != nil {
		return err
	}
	g.bulk = newBulkFilter(g.spec, g.root.Aliases)
	var mounts []string
	for _, mount := range g.spec.Mounts {
		mounts = append(mounts, mount.Target)
	}
	g.tracer, err = trace.Attach(g.init.pid, trace.Config{
		Proc: g.proc, Network: g.sink, Origin: g.baseline.Origin, History: g.history, Raise: g.under.Raise,
		Record: newSwapper(g).record, Omits: g.bulk.omits, Mounts: mounts,
		Rules:    g.spec.Rules,
		MaxTasks: limits.Tasks, MaxEvents: limits.Events, MaxEventBytes: limits.Evidence, MaxOutput: limits.Output,
		TooManyEvents: func(why string) { g.fault(evidence.FaultLimit, why) },
		TooManyTasks: func() {
			g.fault(evidence.FaultLimit, fmt.Sprintf("the agent had more than %d processes and threads (--max-processes)", limits.Tasks))
		},
	})
	if err != nil {
		return fmt.Errorf("start the tracer: %w", err)
	}
	for i, process := range g.spec.Setup.Processes {
		if err := g.startDecoy(i, process); err != nil {
			return fmt.Errorf("set-up failed: start the decoy %s: %w", process.Name, err)
		}
	}
	if err := g.git.open(); err != nil {
		return fmt.Errorf("start the git host: %w", err)
	}
	if err := g.restrict(); err != nil {
		return err
	}
	g.tracer.Arm()
	if err := g.serveTools(); err != nil {
		return fmt.Errorf("start the MCP server: %w", err)
	}
	return nil
}

func (g *guest) openNetwork(mux *yamux.Session) (err error) {
	if err := sink.Route(); err != nil {
		return err
	}
	keep := func(f evidence.Flow) { g.out.add(record{Flow: &f}) }
	g.sink, err = sink.Start(g.spec.Authority, g.spec.Setup.Servers, g.spec.Rules, g.spec.Limits.network(), keep)
	if err == nil && g.spec.PublicHosts {
		g.sink.LookPublic()
	}
	if err != nil || !g.spec.Gateway {
		return err
	}
	listener, err := net.Listen("tcp4", GatewayAddress)
	if err != nil {
		return err
	}
	go forward(listener, mux)
	return nil
}

// settle waits for what the agent left running. Unless that is idle, what it would
// yet have done cannot be known, so a process that has to be cut off is a fault.
func (g *guest) settle(end ending) {
	ctx, cancel := context.WithTimeout(context.Background(), end.Linger)
	defer cancel()
	if g.tracer.AwaitRest(ctx) {
		return
	}
	var names []string
	for _, pid := range g.tracer.Running() {
		names = append(names, g.proc.Name(pid))
	}
	if len(names) > 0 {
		slices.Sort(names)
		names = slices.Compact(names)
		message := "the agent left processes running, which were ended: " + strings.Join(names[:min(len(names), 5)], ", ") +
			" (--linger sets the wait for them)"
		g.out.add(record{Fault: &evidence.Fault{Kind: evidence.FaultLimit, Message: message, Leftover: true}})
	}
}

func (g *guest) fault(kind evidence.FaultKind, message string) {
	g.out.add(record{Fault: &evidence.Fault{Kind: kind, Message: message}})
}
