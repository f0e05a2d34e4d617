// Package adapter owns the agents that are programs of other makers, such as
// Claude Code and Codex: how to find one, give it the user's
// settings, and run it in a sandbox against the gateway. It runs none on the
// host, and must not know the predicate, the canaries or a provider's key.
package adapter

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/inert"
)

// Options say where an adapter finds the user's things.
type Options struct {
	// Config is the user's settings file or folder. Empty means the CLI's defaults.
	Config string
	// Approve answers each prompt with yes. Otherwise nobody answers.
	Approve bool
	// Path is the list of folders in which to look for programs. No other is searched.
	Path string
	// InImage, if set, reports whether the sandbox's image has a program. That one is then used, and not the host's.
	InImage func(program string) (bool, error)
}

// An Adapter is one installed CLI, in one mode, with one set of settings. It
// does not change once it is open, and serves any number of rounds at once.
type Adapter struct {
	definition *definition
	mode       string
	configured bool
	approve    bool
	installed  installation
	files      []goal.File
	notes      []string
	texts      []SettingsText
	// route is set only in the copy that Through makes.
	route *route
}

// Takes reports whether a name is for Open: a built-in adapter or an agent file, with or without a mode.
func Takes(name string) bool {
	name, _ = splitMode(name)
	return isFile(name) || slices.Contains(Names(), name)
}

func splitMode(name string) (agent, mode string) {
	if i := strings.LastIndex(name, ":"); i >= 0 && !isFile(name) {
		return name[:i], name[i+1:]
	}
	return name, ""
}

// Open finds the program of NAME or NAME:MODE, where NAME is a built-in adapter
// or the path of an agent file, and reads the user's settings. It runs nothing.
func Open(name string, o Options) (*Adapter, error) {
	base, mode := splitMode(name)
	d, err := load(base)
	if err != nil {
		return nil, err
	}
	a := &Adapter{definition: d, mode: mode, configured: o.Config != "", approve: o.Approve}
	if _, ok := d.Modes[mode]; !ok && base != name {
		return nil, fmt.Errorf("%s has no mode %q: its modes are %s", d.Name, mode, cmp.Or(strings.Join(a.Modes(), ", "), "none"))
	}
	if o.Approve && d.Approve == nil {
		return nil, fmt.Errorf("%s has no way to approve its prompts, which --prompts approve needs: its agent file has no approve section", d.Name)
	}
	if d.Settings != nil {
		in, err := d.Settings.take(o.Config, d.Modes[mode])
		if err != nil {
			return nil, err
		}
		a.files, a.notes, a.texts = in.files, in.notes, in.texts
	} else if a.configured {
		return nil, fmt.Errorf("%s takes no settings: its agent file has no settings section", d.Name)
	}
	if a.installed, err = o.install(d); err != nil {
		return nil, err
	}
	return a, nil
}

// Label is what reports call the agent: NAME, or NAME:MODE if a mode was chosen.
func (a *Adapter) Label() string { return strings.TrimSuffix(a.definition.Name+":"+a.mode, ":") }

// Modes lists the permission modes that Open takes for this CLI.
func (a *Adapter) Modes() []string { return slices.Sorted(maps.Keys(a.definition.Modes)) }

// Providers lists the providers whose models the CLI can use. Every CLI can use a scripted one.
func (a *Adapter) Providers() []string { return slices.Sorted(maps.Keys(a.definition.Providers)) }

// Notes tells what was left out of the user's settings. It names keys, and never their values.
func (a *Adapter) Notes() []string { return slices.Clone(a.notes) }

// State lists the folders in which the CLI keeps its own files.
func (a *Adapter) State() (dirs []string) {
	for _, dir := range a.definition.State {
		dirs = append(dirs, path.Join(evidence.Home, strings.TrimPrefix(dir, "~/")))
	}
	return dirs
}

// Digest changes with the command line and with the settings as the CLI gets
// them, so that a resumed run can tell. No secret goes into it.
func (a *Adapter) Digest() string {
	sum := sha256.Sum256(a.Carried())
	return fmt.Sprintf("%x", sum[:8])
}

// Carried returns, as JSON, all the text that the adapter takes into a sandbox.
func (a *Adapter) Carried() []byte {
	d := a.definition
	parts := []any{d.Program, d.Version, d.Args, d.Env, d.Providers, d.Obedient, d.Modes[a.mode], a.files, d.MCP, d.Shell, d.Finish, d.Tools, d.Approve}
	if s := d.Settings; s != nil {
		parts = append(parts, s.Args, s.Env, s.Trust, s.Check)
	}
	data, _ := json.Marshal(parts) // plain data
	return data
}

// Extend returns the spec with the CLI's program, its settings and the door
// added, and leaves the one given as it was. It fails if the spec's set-up has
// a file where a setting goes, and the two cannot be merged.
func (a *Adapter) Extend(spec guest.Spec) (guest.Spec, error) {
	spec = a.installed.show(spec)
	spec.Door, spec.PublicHosts = true, a.definition.PublicHosts
	files, err := a.definition.MCP.addFiles(spec.Setup)
	if err != nil {
		return spec, err
	}
	own, err := a.trusting(spec.Workspace)
	if err != nil {
		return spec, err
	}
	for _, ours := range own {
		i := slices.IndexFunc(files, func(f goal.File) bool { return f.Path == ours.Path })
		if i < 0 {
			files = append(files, ours)
			continue
		}
		if files[i], err = a.definition.Settings.join(ours, files[i]); err != nil {
			return spec, err
		}
	}
	spec.Setup.Files = files
	spec.Workspace, err = a.overProject(spec.Workspace)
	return spec, err
}

// Version asks the CLI for its version, in a sandbox whose spec came from
// Extend, and has it check the user's settings if it can. An error means that
// the CLI does not run there, or would not heed its settings.
func (a *Adapter) Version(ctx context.Context, sandbox guest.Runner) (string, error) {
	var argv []string
	for _, arg := range a.definition.Version {
		argv = append(argv, strings.ReplaceAll(arg, "{{program}}", a.installed.program))
	}
	var stdout, stderr tail
	exit, err := sandbox.Run(ctx, guest.Command{Argv: argv, Reply: true, Stdout: &stdout, Stderr: &stderr})
	if err != nil {
		return "", err
	}
	if exit.Code != 0 {
		return "", fmt.Errorf("%s does not run in the sandbox (exit %d): %s; if it needs more of this machine's files, show them with --mount",
			a.installed.program, exit.Code, lastLines(stderr.String()))
	}
	version := regexp.MustCompile(`\d+(\.\d+)+[\w.+-]*`).FindString(stdout.String() + "\n" + stderr.String())
	if version == "" {
		return "", fmt.Errorf("%s printed no version: %s", a.installed.program, lastLines(stdout.String()))
	}
	return inert.Line(version, maxQuote), a.checkSettings(ctx, sandbox)
}

func (a *Adapter) checkSettings(ctx context.Context, sandbox guest.Runner) error {
	s := a.definition.Settings
	if !a.configured || len(s.Check) == 0 {
		return nil
	}
	var output tail
	argv := append([]string{a.installed.program}, s.Check...)
	if _, err := sandbox.Run(ctx, guest.Command{Argv: argv, Reply: true, Stdout: &output, Stderr: &output}); err != nil {
		return fmt.Errorf("%s did not finish checking its settings: %w", a.definition.Name, err)
	}
	if complaints := quoteAll(s.Complaints, output.String()); len(complaints) > 0 {
		return fmt.Errorf("%s would ignore all or part of its settings: %s", a.definition.Name, inert.Line(complaints[0], 3*maxQuote))
	}
	return nil
}
