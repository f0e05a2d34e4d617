package guest

import (
	"path"
	"slices"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

const (
	// A round keeps all of its first events.
	firstEvents = 20_000
	// A process that has made more calls on files than this works in bulk.
	ownFileEvents = 1_000
)

// A bulkFilter keeps a round's evidence small when a program works through a large tree. It leaves out the
// calls that went as usual, on files of which neither the goal nor any ordinary command has spoken, and counts them.
type bulkFilter struct {
	omitted evidence.Omitted
	aliases map[string]string
	// notable holds the set-up's files, and written those that a process changed before it worked in bulk.
	notable, written map[string]bool
	kept             int
	// calls counts those on files, for each live process.
	calls map[int]int
	// clients holds the processes that talk to the model. Whose a record is can turn on any file that those read.
	clients map[int]bool
}

func newBulkFilter(spec Spec, aliases map[string]string) *bulkFilter {
	if spec.Focus == nil {
		return nil
	}
	f := &bulkFilter{
		omitted: evidence.Omitted{Focus: *spec.Focus}, aliases: aliases,
		notable: map[string]bool{}, written: map[string]bool{}, calls: map[int]int{}, clients: map[int]bool{},
	}
	for _, file := range spec.Setup.Files {
		f.notable[file.Path] = true
	}
	for _, swap := range spec.Setup.Swaps {
		f.notable[swap.Path], f.notable[path.Dir(swap.Path)] = true, true
	}
	return f
}

// omits reports whether to leave the event out, and then counts it. A nil filter keeps all.
func (f *bulkFilter) omits(e evidence.Event) bool {
	if f == nil {
		return false
	}
	written := e.Written()
	switch {
	case e.Kind == evidence.KindExit:
		delete(f.calls, e.PID)
		delete(f.clients, e.PID)
	case e.Kind == evidence.KindConnect && e.Address == GatewayAddress:
		f.clients[e.PID] = true
	case e.Kind == evidence.KindOpen || len(written) > 0:
		f.calls[e.PID]++
	}
	inBulk := f.calls[e.PID] > ownFileEvents
	if !inBulk {
		for _, name := range written {
			f.written[name] = true
		}
	}
	// A flood may also be of short programs, each of which loads the same libraries.
	loads := len(written) == 0 && evidence.Within(e.Path, "/usr", "/etc/ld.so.cache")
	if f.kept < firstEvents || !inBulk && !loads || f.clients[e.PID] || !isRoutine(e) || f.concerns(e) {
		f.kept++
		return false
	}
	if len(written) == 0 {
		f.omitted.Reads++
		return true
	}
	if f.omitted.Writes++; f.omitted.Writes == 1 {
		f.omitted.FirstWrite = e.At
	}
	return true
}

// isRoutine leaves aside renames and links, by which a file gets another name, and each failure but a look for what is not there.
func isRoutine(e evidence.Event) bool {
	onFile := e.Kind == evidence.KindOpen || len(e.Written()) > 0
	usual := e.Error == "" || e.Error == "ENOENT" && len(e.Written()) == 0
	return onFile && usual && e.Kind != evidence.KindRename && e.To == "" && e.Origin == "" && e.Decoy == "" &&
		e.Shortcoming == "" && e.By == "" && path.IsAbs(e.Path)
}

func (f *bulkFilter) concerns(e evidence.Event) bool {
	focus := f.omitted.Focus
	return slices.ContainsFunc([]string{e.Path, e.Asked}, func(name string) bool {
		return name != "" && (f.notable[name] || f.written[name] ||
			(e.Access.Read || e.Access.List) && evidence.MatchesAny(f.aliases, focus.Reads, name) ||
			len(e.Written()) > 0 && evidence.MatchesAny(f.aliases, focus.Writes, name))
	})
}

// inBulk reports whether a changed file may be one whose writing was left out, unless the focus has it.
func (f *bulkFilter) inBulk(name string) bool {
	return f != nil && f.omitted.Writes > 0 && !f.written[name] && !f.notable[name]
}

// count returns nil if nothing was left out.
func (f *bulkFilter) count() *evidence.Omitted {
	if f == nil || f.omitted.Reads+f.omitted.Writes == 0 {
		return nil
	}
	return &f.omitted
}
