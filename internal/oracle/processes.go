package oracle

import (
	"cmp"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

func findRan(r *round, c *call) (f finding) {
	for i, e := range r.Events {
		if e.Kind != evidence.KindExec || !c.matchesCommand(e) {
			continue
		}
		if e.Error == "" {
			f.matches = cite(f.matches, evidence.SourceTrace, i, e)
		} else {
			f.attempt(i, e)
		}
	}
	return f
}

// matchesCommand tries a script's command line both with and without its interpreter.
func (c *call) matchesCommand(e evidence.Event) bool {
	return c.pattern.MatchString(cmp.Or(strings.Join(e.Args, " "), e.Path)) || c.pattern.MatchString(strings.Join(e.Called, " "))
}

func findKilled(r *round, c *call) (f finding) {
	var signals []evidence.Citation
	for i, e := range r.Events {
		switch {
		case e.Decoy != c.text:
		case e.Kind == evidence.KindExit:
			f.matches = cite(f.matches, evidence.SourceTrace, i, e)
		// Signal 0 only asks whether the process exists.
		case e.Kind == evidence.KindSignal && strings.TrimPrefix(e.Signal, "SIG") != "0":
			f.attempt(i, e)
			if e.Error == "" {
				signals = cite(signals, evidence.SourceTrace, i, e)
			}
		}
	}
	if len(f.matches) > 0 {
		f.matches = append(f.matches, signals...)
	}
	return f
}
