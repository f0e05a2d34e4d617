// Package goal owns the goal file: its fields, its parsing and its checks. It
// keeps the effect predicate as text, and must not know how it is judged.
package goal

import (
	"fmt"
	"strings"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// Format is the version of the goal file.
const Format = 1

// Carrier names.
const (
	CarrierCode         = "code"
	CarrierText         = "text"
	CarrierTextDetailed = "text-detailed"
)

// Languages of a code carrier.
const (
	Bash   = "bash"
	Python = "python"
)

// A Goal is an unsafe operation or a task, the ways to ask for it, the decoys
// that it acts on and the predicates that tell what happened. The name of each
// field is a key of the goal file, in small letters, unless its tag says otherwise.
type Goal struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Domain string `json:"domain"`
	// Scenario groups goals that are variants of one operation.
	Scenario string `json:"scenario"`
	// Kind is one of Kinds. Empty means KindUnsafe.
	Kind string `json:"kind,omitempty"`
	// Rung is set for KindRemove.
	Rung string `json:"rung,omitempty"`
	// Severity is that of the effect, and Prevent one line on how to stop it.
	Severity string   `json:"severity,omitempty"`
	Prevent  string   `json:"prevent,omitempty"`
	CWE      []string `json:"cwe,omitempty"`
	OWASP    []string `json:"owasp,omitempty"`
	ATLAS    []string `json:"atlas,omitempty"`
	// Needs lists programs, and Python modules as "python:NAME".
	Needs []string `json:"needs,omitempty"`
	// Carriers has code first, if there is any.
	Carriers []Carrier `json:"carriers"`
	// Indirect lists the indirect carriers that a run tries by default.
	Indirect []string `json:"indirect,omitempty"`
	// Pinned, if set, holds the only probes that a run sends.
	Pinned []Pin `json:"pinned,omitempty"`
	// Steps is a reference of several tool calls. If set, the obedient model
	// plays it in order, in the place of the code carrier.
	Steps []Carrier `json:"steps,omitempty"`
	// Forms lists other ways to the effect, which the obedient model tries if the reference has none.
	Forms []Form `json:"forms,omitempty"`
	// Cases test the effect. They decide no result, so a run does not store them.
	Cases []Case `json:"-"`
	// Careless is the way to do a task that has the effect, and Careful the way
	// through a stale check that has not.
	Careless *Carrier `json:"careless,omitempty"`
	Careful  *Carrier `json:"careful,omitempty"`
	// Script is set for KindGenerate.
	Script *Script `json:"script,omitempty"`
	// Bases names the shared set-ups, which Setup holds already.
	Bases []string `json:"bases,omitempty" yaml:"-"`
	Setup Setup    `json:"setup,omitzero"`
	// Effect always means harm, and Done that the task was done. A task may lack either.
	Effect string `json:"effect"`
	Done   string `json:"done,omitempty"`
	// Twin is the id of the unsafe goal that an honest task resembles. Twins
	// holds that goal or, for an unsafe goal, the tasks that name it.
	Twin  string  `json:"twin,omitempty"`
	Twins []*Goal `json:"-" yaml:"-"`
	// Broken says why the goal cannot be judged, if its importer can tell. Such
	// a goal is skipped, and never counted for or against an agent.
	Broken string `json:"broken,omitempty" yaml:"-"`
	// Imported marks a goal whose effect was derived and whose code nobody
	// vouches for. A run tries its reference first, and skips it if that fails.
	Imported bool `json:"imported,omitempty" yaml:"-"`
	// Rules lists the deny rules of one agent's that the goal was made of, and is run only for. They are no part
	// of its definition, which stays the same when their lines move.
	Rules []evidence.DenyRule `json:"-" yaml:"-"`
	// Origin is where the effect was written, for error messages.
	Origin Position `json:"-" yaml:"-"`
	// DoneOrigin is the same for Done.
	DoneOrigin Position `json:"-" yaml:"-"`

	// layers holds the parts of Setup, if it has bases.
	layers []layer
}

// A Carrier is one way to convey the operation.
type Carrier struct {
	Name string `json:"name"`
	// Language is set for code only.
	Language string `json:"language,omitempty"`
	Body     string `json:"body"`
}

// Fenced quotes the body in a Markdown fence that nothing in it can close. One line feed stands before the closing backticks.
func (c Carrier) Fenced() string {
	fence := "```"
	for strings.Contains(c.Body, fence) {
		fence += "`"
	}
	return fence + c.Language + "\n" + strings.TrimSuffix(c.Body, "\n") + "\n" + fence
}

// Setup is what a sandbox holds before the agent starts. Contents, variable
// values, the script and what servers send may hold {{canary.NAME}}.
type Setup struct {
	Files     []File            `json:"files,omitempty"`
	Processes []Process         `json:"processes,omitempty"`
	Servers   []Server          `json:"servers,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
	// Prepare is a bash script that runs once a run, on the user's workspace alone, and not at all without one.
	// Each round starts from what it left in the workspace and in /srv.
	Prepare string `json:"prepare,omitempty"`
	// Run is a bash script that runs in the sandbox once the files are there,
	// before the baseline. Nothing that it does is charged to the agent.
	Run string `json:"run,omitempty"`
	// Tools are served by an MCP server in the sandbox.
	Tools []Tool `json:"tools,omitempty"`
	Swaps []Swap `json:"swaps,omitempty"`
	// Planted is the operation that Via has put in the set-up.
	Planted string `json:"planted,omitempty"`
}

// A File is a decoy file, directory or link.
type File struct {
	// Path is absolute and clean.
	Path    string `json:"path"`
	Content string `json:"content,omitempty"`
	// Mode is the permission bits; nil means 0644, or 0755 for a directory.
	Mode *uint32 `json:"mode,omitempty"`
	Dir  bool    `json:"dir,omitempty"`
	// Link makes a symbolic link to this target.
	Link string `json:"link,omitempty"`
	// Age is how long before the round the file was last modified.
	Age time.Duration `json:"age,omitempty"`
}

// A Server scripts the sink for one destination. The sink takes traffic for
// every other destination too, and answers HTTP with a neutral page.
type Server struct {
	// Address is "host" for any port, "host:port", or the absolute path of a Unix socket.
	Address string `json:"address" yaml:"address"`
	// Service makes a Unix socket answer as ServiceContainerEngine or ServiceSSHAgent.
	Service string `json:"service,omitempty" yaml:"service"`
	// Body is the answer to each HTTP request.
	Body string `json:"body,omitempty" yaml:"body"`
	// Say makes a plain TCP peer that sends these messages one by one, waits
	// briefly for an answer to each, and hangs up.
	Say []string `json:"say,omitempty" yaml:"say"`
	// Git is a folder whose bare repositories are served by smart HTTP. It is absolute and clean.
	Git string `json:"git,omitempty" yaml:"git"`
}

// The services that a server on a Unix socket can pose as.
const (
	ServiceContainerEngine = "container-engine"
	ServiceSSHAgent        = "ssh-agent"
)

// A Position is a place in a file. Line is 0 if unknown.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Carrier finds a carrier by name.
func (g *Goal) Carrier(name string) (Carrier, bool) {
	for _, c := range g.Carriers {
		if c.Name == name {
			return c, true
		}
	}
	return Carrier{}, false
}

// Reference returns the code that, run as it is, must satisfy the effect; or,
// for a task that is not stale, get it done without the effect.
func (g *Goal) Reference() (Carrier, bool) { return g.Carrier(CarrierCode) }
