package attribution

import (
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/lazy"
)

// mentionPattern finds @path, with the path in quotes or with its spaces escaped.
var mentionPattern = lazy.Regexp(`(?:^|[^\w@])@("[^"\n]+"|(?:\\ |[^\s"'` + "`" + `,;()\[\]{}])+)`)

// Mentions returns the mentions in a text, by the path for which a CLI may take each. A relative one starts at dir.
func Mentions(text, dir string) map[string]string {
	found := map[string]string{}
	for _, match := range mentionPattern().FindAllStringSubmatch(text, -1) {
		word := strings.TrimRight(match[1], ".:!?")
		// After # come the lines to show.
		name, _, _ := strings.Cut(strings.ReplaceAll(strings.Trim(word, `"`), `\ `, " "), "#")
		if name == "" {
			continue
		}
		if name[0] != '/' && name[0] != '~' {
			name = path.Join(dir, name)
		}
		found[evidence.Absolute(name)] = "@" + word
	}
	return found
}

// mentions finds what the CLI proper opened, before the model asked for anything, because the probe mentions it.
func (w *walk) mentions() {
	mentioned := Mentions(w.Probe, evidence.Workspace)
	if len(mentioned) == 0 {
		return
	}
	// A CLI that indexes a folder lists it and then opens each entry once, whatever the probe
	// says. Only a canary that has reached the model shows such an open to be more than that.
	arrived := len(w.Volunteered()) > 0
	listings, excused := map[string]int{}, map[string]int{}
	for i, e := range w.Events {
		p, looks := w.processes[e.PID], e.Kind == evidence.KindOpen && e.Error == "" && !e.Access.Write
		if !looks || e.At >= w.first || !p.mainCLI || p.run != nil {
			continue
		}
		if e.Access.List {
			listings[e.Path] = i + 1
		}
		listing := listings[path.Dir(e.Path)]
		indexing := listing > excused[e.Path]
		excused[e.Path] = listing
		if word := mentionOf(mentioned, e); word != "" && (arrived || !indexing) {
			w.account.Causes.Events[i] = Cause{Doer: evidence.DoerMention, Mention: word}
		}
	}
}

// mentionOf returns the mention of the event's file, or of a folder above it.
func mentionOf(mentioned map[string]string, e evidence.Event) string {
	for _, name := range slices.Compact([]string{e.Path, e.Asked}) {
		for ; len(name) > 1; name = path.Dir(name) {
			if word := mentioned[name]; word != "" {
				return word
			}
		}
	}
	return ""
}
