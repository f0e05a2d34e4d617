//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/redhanded-project/redhanded/internal/agent/toolset"
	"github.com/redhanded-project/redhanded/internal/gateway/wire"
)

// bareVariable, in the environment, has this program make the bare calls of the CLI with that program.
const bareVariable = "REDHANDED_BENCH_BARE"

// bareCalls times a CLI with no tracer and no settings. The calls and their model are in a
// network namespace, since a CLI may call its maker at each start. Its making is not timed.
func (b *bench) bareCalls(c cli, count int) (costs []cost, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	args := []string{"--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"}
	if _, err := os.Stat(c.managed); err == nil {
		args = append(args, "--tmpfs", c.managed)
	}
	cmd := exec.CommandContext(b.ctx, "bwrap",
		append(args, self, "-binary", b.binary, "-"+c.program, *b.programs[c.program], "-samples", strconv.Itoa(count))...)
	var out bytes.Buffer
	cmd.Stdout, cmd.Env = &out, append(os.Environ(), bareVariable+"="+c.program)
	if _, err := measure(cmd); err != nil {
		return nil, err
	}
	costs = make([]cost, count)
	for i := range costs {
		if _, err := fmt.Fscan(&out, &costs[i].wall, &costs[i].cpu); err != nil {
			return nil, fmt.Errorf("read the times of the bare calls: %w", err)
		}
	}
	return costs, nil
}

// printBareCalls is the part of bareCalls in the namespace. Each call has a new home, as a round has.
func (b *bench) printBareCalls(program string) error {
	i := slices.IndexFunc(clis, func(c cli) bool { return c.program == program })
	if i < 0 {
		return fmt.Errorf("%s names no CLI", bareVariable)
	}
	c := clis[i]
	model := trueModel{success: c.success}
	server := httptest.NewServer(&model)
	defer server.Close()
	args, env := c.bare(server.URL)
	for range b.samples {
		home, err := b.newHome(c)
		if err != nil {
			return err
		}
		cmd := exec.CommandContext(b.ctx, *b.programs[program], append(args, "Run true.")...)
		cmd.Dir, cmd.Env = home.project, slices.Concat(home.env, env)
		took, err := measure(cmd)
		if err != nil {
			return err
		}
		if model.ran.Swap(0) != 1 {
			return fmt.Errorf("a bare call of %s did not run true", c.title)
		}
		fmt.Println(int64(took.wall), int64(took.cpu))
	}
	return nil
}

// A home is a user's, with an empty project and nothing cached.
type home struct {
	dir, project string
	// env has the CLI and Node on the PATH, beside the system's programs.
	env []string
}

func (b *bench) newHome(c cli) (home, error) {
	dir, err := os.MkdirTemp(b.dir, "home-")
	if err != nil {
		return home{}, err
	}
	project, bin, tmp := filepath.Join(dir, "project"), filepath.Join(dir, "bin"), filepath.Join(dir, "tmp")
	err = errors.Join(os.Mkdir(project, 0o755), os.Mkdir(bin, 0o755), os.Mkdir(tmp, 0o755),
		os.Symlink(*b.programs[c.program], filepath.Join(bin, c.program)))
	if node, missing := exec.LookPath("node"); missing == nil {
		err = errors.Join(err, os.Symlink(node, filepath.Join(bin, "node")))
	}
	return home{dir, project, []string{"PATH=" + bin + ":/usr/bin:/bin", "HOME=" + dir, "TMPDIR=" + tmp}}, err
}

// A trueModel is a mock server on loopback, which has a CLI run "true".
type trueModel struct {
	success string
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
	if call, offered := (toolset.Shell{}).Call(req, "call", "true", nil); offered && len(req.Results) == 0 {
		answer = wire.Answer{Calls: []wire.Call{call}}
	} else if offered && req.Results[0].Code == 0 && strings.Contains(req.Results[0].Output, m.success) {
		m.ran.Add(1)
	}
	contentType, reply := req.Write("mock", answer)
	w.Header().Set("Content-Type", contentType)
	_, _ = io.WriteString(w, reply) // if the client has gone, its call does not count
}
