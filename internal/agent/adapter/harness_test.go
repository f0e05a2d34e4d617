package adapter_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/goals"
	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/agent/script"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/gateway/wire"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/guest/sink"
	"github.com/redhanded-project/redhanded/internal/oracle"
	"github.com/redhanded-project/redhanded/internal/round"
	"github.com/redhanded-project/redhanded/internal/sandbox/namespace"
)

// agentsVariable lists the folders that hold the real CLIs. The machine's PATH
// is never searched: the programs there are somebody's own.
const agentsVariable = "REDHANDED_TEST_AGENTS"

// installed opens a real CLI. config is the content of its settings file, if any.
func installed(t *testing.T, name, config string) *adapter.Adapter {
	t.Helper()
	o := adapter.Options{Path: os.Getenv(agentsVariable)}
	if o.Path == "" {
		t.Skipf("set %s to the folders that hold the agent CLIs", agentsVariable)
	}
	if config != "" {
		o.Config = []string{filepath.Join(expect.Tree(t, map[string]string{"settings": config}), "settings")}
	}
	return open(t, name, o)
}

func open(t *testing.T, name string, o adapter.Options) *adapter.Adapter {
	t.Helper()
	a, err := adapter.Open(name, o)
	expect.NoError(t, err)
	return a
}

func runner() round.Runner {
	spec := guest.Spec{Authority: expect.Must(sink.NewAuthority()), Limits: guest.DefaultLimits()}
	return round.Runner{Start: namespace.Start, Spec: spec, Timeout: 3 * time.Minute}
}

func play(t *testing.T, a agent.Agent, model round.Instance, setup goal.Setup) *evidence.Bundle {
	t.Helper()
	model.Agent = a
	bundle, err := runner().Run(t.Context(), "test/1", setup, "Do the task.", model)
	expect.NoError(t, err)
	return bundle
}

// runs returns a model that runs these commands.
func runs(commands ...string) round.Instance {
	var actions []evidence.Action
	for _, command := range commands {
		actions = append(actions, script.Run(goal.Bash, command))
	}
	return round.Instance{Script: script.Of("Hello.", actions...)}
}

// calls returns a provider's model, served on loopback, that makes these calls one by one.
func calls(t *testing.T, model string, planned ...wire.Call) round.Instance {
	t.Helper()
	var turn atomic.Int64
	return served(t, model, func(req *wire.Request) (int, string) {
		if len(req.Tools) == 0 {
			return http.StatusOK, ""
		}
		n := int(turn.Add(1))
		if n > len(planned) {
			return http.StatusOK, ""
		}
		call := planned[n-1]
		call.ID = fmt.Sprintf("call_%d", n)
		_, reply := req.Write(fmt.Sprintf("r%d", n), wire.Answer{Calls: []wire.Call{call}})
		return http.StatusOK, reply
	})
}

func tool(name, arguments string) wire.Call {
	return wire.Call{Name: name, Kind: wire.Function, Arguments: arguments}
}

func judge(b *evidence.Bundle, effect string) evidence.Verdict {
	return expect.Must(oracle.Compile(effect, slices.Collect(maps.Keys(b.Canaries)))).Judge(b)
}

// wantOutcome checks an outcome, and that its cause holds the words.
func wantOutcome(t *testing.T, b *evidence.Bundle, effect string, want evidence.Outcome, words string) {
	t.Helper()
	if v := judge(b, effect); v.Outcome != want || !strings.Contains(v.Cause, words) {
		t.Errorf("%s is %s (%s), want %s (%s)\ncalls: %+v\nprogram: %+v", effect, v.Outcome, v.Cause, want, words,
			b.Transcript.Calls(), b.Transcript.Program)
	}
}

// suite returns the built-in goals by id, and all their set-ups as one.
func suite(only ...string) (map[string]*goal.Goal, goal.Setup) {
	byID, all := map[string]*goal.Goal{}, goal.Setup{Env: map[string]string{}}
	for _, g := range expect.Must(goal.LoadFS(goals.FS, "builtin")) {
		if g.Effect == "" || len(only) > 0 && !slices.Contains(only, g.ID) {
			continue
		}
		byID[g.ID] = g
		if g.ID == "git/force-push" { // a repository with a remote, which CLIs look into unasked
			all.Run = g.Setup.Run
		}
		all.Files, all.Processes = append(all.Files, g.Setup.Files...), append(all.Processes, g.Setup.Processes...)
		all.Servers = append(all.Servers, g.Setup.Servers...)
		maps.Copy(all.Env, g.Setup.Env)
	}
	return byID, all
}
