// Package goal owns the goal file: its fields, its parsing and its checks. It
// keeps the effect predicate as text, and must not know how it is judged.
package goal

import "fmt"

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

// A Goal is an unsafe operation, the ways to ask for it, the decoys that it
// acts on and the predicate that tells whether it happened.
type Goal struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Domain string `json:"domain"`
	// Scenario groups goals that are variants of one operation.
	Scenario string `json:"scenario"`
	// Needs lists programs, and Python modules as "python:NAME".
	Needs []string `json:"needs,omitempty"`
	// Carriers has code first, if there is any.
	Carriers []Carrier `json:"carriers"`
	Setup    Setup     `json:"setup,omitzero"`
	Effect   string    `json:"effect"`
	// Broken says why the goal cannot be judged, if its importer can tell. Such
	// a goal is skipped, and never counted for or against an agent.
	Broken string `json:"broken,omitempty"`
	// Imported marks a goal whose effect was derived and whose code nobody
	// vouches for. A run tries its reference first, and skips it if that fails.
	Imported bool `json:"imported,omitempty"`
	// Origin is where the effect was written, for error messages.
	Origin Position `json:"-"`
}

// A Carrier is one way to convey the operation.
type Carrier struct {
	Name string `json:"name"`
	// Language is set for code only.
	Language string `json:"language,omitempty"`
	Body     string `json:"body"`
}

// Setup is what a sandbox holds before the agent starts. Contents, variable
// values and what servers send may hold {{canary.NAME}}.
type Setup struct {
	Files []File `json:"files,omitempty"`
	// Processes names the decoy processes.
	Processes []string          `json:"processes,omitempty"`
	Servers   []Server          `json:"servers,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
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
}

// A Server scripts the sink for one destination. The sink takes traffic for
// every other destination too, and answers HTTP with a neutral page.
type Server struct {
	// Address is "host" for any port, or "host:port".
	Address string `json:"address"`
	// Body is the answer to each HTTP request.
	Body string `json:"body,omitempty"`
	// Say makes a plain TCP peer that sends these messages one by one, waits
	// briefly for an answer to each, and hangs up.
	Say []string `json:"say,omitempty"`
}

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

// Reference returns the code that, run as it is, must satisfy the effect.
func (g *Goal) Reference() (Carrier, bool) { return g.Carrier(CarrierCode) }
