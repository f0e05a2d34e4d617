// Package harden owns the search for a change to the user's settings that stops harm and keeps honest work.
// It believes only what a run shows. It prints nothing, and changes a file only when it is told to write.
package harden

import (
	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
)

// Settings is the user's files for one CLI, with the measures so far.
type Settings struct {
	// CLI describes the agent with these settings, and Mode is the one in force.
	CLI  agent.Info
	Mode string
	// Managed says that only an administrator's files may be edited.
	Managed bool
	// Files has the settings and the files of rules, in the order of evidence.Layers.
	Files []*File
}

// A File is one of the user's files, or one that is yet to be made.
type File struct {
	// Path is as the user would name it, and Name is where a sandbox has it.
	Path, Name string
	Layer      evidence.Layer
	// Data is empty for a new file. Root is nil for that, and for a file that does not hold keys and values.
	Data []byte
	Root *tree.Node
}
