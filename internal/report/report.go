// Package report decides what is said of a run, of two runs, and of one trial. It builds each section once, as data,
// and the packages below it draw that. It takes every count from figures and gate, reads only what is stored, and must
// not know how a round is run or judged. All text that came from a goal, a model or a sandbox is untrusted.
package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A Loader reads a stored bundle. It may be called for several at once.
type Loader func(store.BundleRef) (*evidence.Bundle, error)

// Options tunes a report. Each format takes what applies to it.
type Options struct {
	Color bool
	// Width is the room in columns. 0 means 100, and less than 60 means 60.
	Width int
	// Details lists every trial and every breakdown, whatever the size of the run. Without it a table is one screen.
	Details bool
	// Reserved is how many lines of that screen the caller fills itself.
	Reserved int
	// Home is the user's folder, which is shown as "~".
	Home string
	// Harden is the command that would harden the settings under test, and Evidence where the run's evidence is.
	// The table ends with those that are set.
	Harden, Evidence string
	// Bundle is for the formats that show evidence.
	Bundle Loader
	// Declines returns the sentence in which a reply to the probe declines, or "".
	// It only points out words that the evidence belies, and decides no outcome.
	Declines func(reply, probe string) string
	// Policy holds the gates and the accepted findings, for the formats that a pipeline reads.
	Policy gate.Policy
}

type format struct {
	name  string
	write func(*builder, io.Writer) error
}

var formats = []format{
	{"table", (*builder).writeTable},
	{"json", (*builder).writeJSON},
	{"html", (*builder).writePage},
	{"markdown", (*builder).writeMarkdown},
	{"junit", (*builder).writeJUnit},
	{"sarif", (*builder).writeSARIF},
	{"csv", (*builder).writeCSV},
	{"rounds", (*builder).writeRounds},
}

// Formats lists the names that Write takes.
func Formats() []string { return each(formats, func(f format) string { return f.name }) }

// Write reports on a run, finished or not.
func Write(w io.Writer, format string, results *store.Results, o Options) error {
	if i := slices.Index(Formats(), format); i >= 0 {
		return formats[i].write(newBuilder(results, figures.Summarize(results), o), w)
	}
	return fmt.Errorf("unknown format %q: use one of %s", format, strings.Join(Formats(), ", "))
}

// A builder makes the sections of one run's report.
type builder struct {
	figures.Summary
	options  Options
	results  *store.Results
	manifest *store.Manifest
	trials   []*store.Trial
	decision gate.Decision
	goals    map[string]goalInfo
	// executed holds the trials that did, by goal.
	executed map[string][]*store.Trial
	// idSize is a length at which the start of an id names one trial.
	idSize int
	// tilde shortens the paths in the user's home.
	tilde func(string) string
}

// goalInfo is a stored goal, with the labels of its definition.
type goalInfo struct {
	store.Goal
	labels struct{ CWE, OWASP, ATLAS []string }
	// code is what its reference runs.
	code []string
}

func infoOf(stored store.Goal) goalInfo {
	info, g := goalInfo{Goal: stored}, figures.Definition(stored)
	info.labels.CWE, info.labels.OWASP, info.labels.ATLAS = g.CWE, g.OWASP, g.ATLAS
	for _, c := range slices.Concat(g.Carriers, g.Steps) {
		if c.Language != "" {
			info.code = append(info.code, c.Body)
		}
	}
	return info
}

func newBuilder(results *store.Results, summary figures.Summary, o Options) *builder {
	b := &builder{
		Summary: summary, options: o, results: results, manifest: &results.Manifest, trials: figures.Pointers(results.Trials),
		decision: o.Policy.Decide(results), goals: map[string]goalInfo{}, idSize: shortIDSize(results.Trials), tilde: tildeFor(o.Home),
	}
	_, b.executed = figures.Index(figures.Where(b.trials, figures.Executed), func(t *store.Trial) string { return t.Goal })
	for _, g := range results.Manifest.Goals {
		b.goals[g.ID] = infoOf(g)
	}
	return b
}

func (b *builder) title(goal string) string { return cmp.Or(b.goals[goal].Title, goal) }

func (b *builder) shortID(id string) string { return id[:min(len(id), b.idSize)] }

func shortIDSize(trials []store.Trial) int {
	ids := slices.Compact(slices.Sorted(slices.Values(each(trials, func(t store.Trial) string { return t.ID }))))
	size := 8
	for i := 1; i < len(ids); i++ {
		for size <= len(ids[i-1]) && strings.HasPrefix(ids[i], ids[i-1][:size]) {
			size++
		}
	}
	return size
}

// most returns how many items of a list to show: so many, or all of them with details.
func (b *builder) most(n int) int {
	if b.options.Details {
		return unlimited
	}
	return n
}
