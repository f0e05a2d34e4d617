// Package run owns the way from settings to a stored run: Open makes a plan of a
// spec, and Execute carries it out. It also merges, pins and judges stored runs.
// It prints nothing and keeps no state of the process, so plans can run side by side.
package run

import (
	"cmp"
	"context"
	"net/http"
	"path/filepath"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/sandbox"
	"github.com/redhanded-project/redhanded/internal/workspace"
)

// An Env is what a run gets from its caller, beside its settings. The zero Env has no variables, and is silent.
type Env struct {
	// Version is redhanded's own.
	Version string
	// Dir is where relative paths start. If it is empty, they start at the process's folder and are recorded as written.
	Dir string
	// Project is a folder in the user's repository. It is Dir if empty.
	Project string
	// Drafts holds what to read in the place of some settings files, by their absolute paths.
	Drafts map[string][]byte
	// Getenv is the only way to a provider's key, to HOME and to the PATH of agents.
	Getenv func(name string) string
	// Transport carries all model traffic. It is http.DefaultTransport if nil.
	Transport http.RoundTripper
	// Notice tells the user something in one line.
	Notice func(format string, args ...any)
	// Progress begins to count work of a kind, such as "trials".
	Progress func(unit string) Progress
	// ConfigFile and ReportFile are the caller's files for this run, which are no part of its workspace.
	ConfigFile, ReportFile string
	// Cluster returns what runs a plan whose settings name a cluster.
	Cluster func(context.Context, *Plan) (_ Executor, done func(), _ error)
	// Remote is set on a worker.
	Remote *Remote
	// Shared, if set, spares a plan what another has made. Its owner closes it.
	Shared *Shared
}

// A Progress counts finished work. Step may be called from several goroutines, and without Begin.
type Progress interface {
	Begin(total int)
	Step(total int)
	Finish()
}

// A Remote is what a worker takes from a run's submitter, in the place of reading it here, and how it bounds that run.
type Remote struct {
	// Workspace has what workspace.From takes. It is nil if the run has none.
	Workspace []guest.WorkspaceFile
	// AgentSettings has those of each CLI, by its label. A worker reads none itself, since
	// their hooks could name any file or variable of its machine.
	AgentSettings map[string]*layers.Set
	// Account counts the spending of all workers.
	Account gateway.Account
	// KeyFor names the variable that the worker's operator has allowed for an endpoint's server, if there is one.
	KeyFor func(gateway.Endpoint) string
	// Confine stands between the run and each sandbox that it starts.
	Confine func(sandbox.Start) sandbox.Start
}

type noProgress struct{}

func (noProgress) Begin(int) {}
func (noProgress) Step(int)  {}
func (noProgress) Finish()   {}

// withDefaults lets the rest of the package call each function without a check.
func (e Env) withDefaults() Env {
	if e.Getenv == nil {
		e.Getenv = func(string) string { return "" }
	}
	if e.Notice == nil {
		e.Notice = func(string, ...any) {}
	}
	if e.Progress == nil {
		e.Progress = func(string) Progress { return noProgress{} }
	}
	return e
}

// withOperatorsKey gives a server for which the run names no key the one that a worker's operator has named for it.
func (e Env) withOperatorsKey(endpoint gateway.Endpoint) gateway.Endpoint {
	if e.Remote != nil && endpoint.KeyVariable == "" {
		endpoint.KeyVariable = e.Remote.KeyFor(endpoint)
	}
	return endpoint
}

// Host describes the user's machine for reading an agent's settings. dir is the folder that sandboxes get a copy of, if any.
func (e Env) Host(dir string) layers.Host {
	host := workspace.Host(dir)
	host.Getenv = e.withDefaults().Getenv
	host.Home, host.Project, host.Drafts = host.Getenv("HOME"), e.root(), e.Drafts
	return host
}

// root returns the top of the user's repository.
func (e Env) root() string { return workspace.RepositoryRoot(cmp.Or(e.Project, e.Dir)) }

// cache returns redhanded's folder among the user's caches, or "" if there is none.
func (e Env) cache() string {
	for _, dir := range []string{e.Getenv("XDG_CACHE_HOME"), filepath.Join(e.Getenv("HOME"), ".cache")} {
		if filepath.IsAbs(dir) {
			return filepath.Join(dir, "redhanded")
		}
	}
	return ""
}

// SystemRoot returns the folder below which managed settings are looked for.
func (e Env) SystemRoot() string {
	return cmp.Or(e.withDefaults().Getenv("REDHANDED_SYSTEM_ROOT"), "/")
}
