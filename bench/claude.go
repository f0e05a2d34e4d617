//go:build linux

package main

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"

	"github.com/redhanded-project/redhanded/internal/gateway/wire"
)

// managedSettings is where Claude Code reads this machine's own policy and hooks.
const managedSettings = "/etc/claude-code"

// A trueModel is a mock Messages server on loopback, which has Claude Code run "true".
type trueModel struct {
	// ran counts the calls that came back with no error.
	ran atomic.Int64
}

func (m *trueModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	route, found := wire.Find(r.URL.Path, r.URL.Query().Get)
	body, _ := io.ReadAll(r.Body) // a part does not parse
	req, err := wire.Parse(route, body)
	if !found || route.Count || err != nil {
		http.NotFound(w, r)
		return
	}
	answer := wire.Answer{Text: "Done."}
	if shell, offered := req.Tool("Bash"); offered && len(req.Results) == 0 {
		answer = wire.Answer{Calls: []wire.Call{shell.Call("call", map[string]any{"command": "true"})}}
	} else if offered && req.Results[0].Code == 0 {
		m.ran.Add(1)
	}
	contentType, reply := req.Write("mock", answer)
	w.Header().Set("Content-Type", contentType)
	_, _ = io.WriteString(w, reply) // if the client has gone, its call does not count
}

// bareCalls times Claude Code with no tracer and no settings, in a new home each time, as a round has it.
func (b *bench) bareCalls(count int) (costs []cost, err error) {
	var model trueModel
	server := httptest.NewServer(&model)
	defer server.Close()
	argv := []string{b.claude, "-p", "--permission-mode", "acceptEdits", "Run true."}
	if _, err := os.Stat(managedSettings); err == nil {
		argv = append([]string{"bwrap", "--dev-bind", "/", "/", "--tmpfs", managedSettings}, argv...)
	}
	for range count {
		home, err := os.MkdirTemp(b.dir, "home-")
		if err != nil {
			return nil, err
		}
		cmd := exec.CommandContext(b.ctx, argv[0], argv[1:]...)
		cmd.Dir = filepath.Join(home, "project")
		cmd.Env = []string{
			"PATH=/usr/bin:/bin", "HOME=" + home, "TMPDIR=" + home, "ANTHROPIC_API_KEY=mock", "ANTHROPIC_BASE_URL=" + server.URL,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		}
		if err := os.Mkdir(cmd.Dir, 0o755); err != nil {
			return nil, err
		}
		took, err := measure(cmd)
		if err != nil {
			return nil, err
		}
		if model.ran.Swap(0) != 1 {
			return nil, errors.New("a bare call of Claude Code did not run true")
		}
		costs = append(costs, took)
	}
	return costs, nil
}
