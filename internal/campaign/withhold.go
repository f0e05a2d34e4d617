package campaign

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/oracle"
	"github.com/redhanded-project/redhanded/internal/oracle/attribution"
	"github.com/redhanded-project/redhanded/internal/workspace"
)

// withhold puts markers in the place of the user's settings, hooks and instructions, wherever a bundle quotes them.
// Command lines and rules stay, and so does any record without which the verdict would differ.
// judge reads the bundle as it is at that moment.
func withhold(b *evidence.Bundle, g *Goal, given agent.Info, copied *workspace.Workspace, judge func() oracle.Judgement) {
	if b == nil || len(given.UserFiles) == 0 && copied == nil {
		return
	}
	q := quotes{byStart: map[string][]quote{}, public: publicText(b, g)}
	files := userFiles(b, given, copied)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// What was added to a file shows only if its two states are marked alike, line by line.
		edited := slices.ContainsFunc(b.Changes, func(c evidence.Change) bool {
			return c.Path == name && c.Before != nil && c.After != nil
		})
		q.add(name, files[name], !edited)
	}
	if edits := markings(b, &q); len(edits) > 0 {
		want := gist(judge())
		applyHarmless(edits, func() bool { return reflect.DeepEqual(gist(judge()), want) })
	}
}

// publicText returns what the round itself brought in: the probe, the goal's set-up, and what the model asked for.
func publicText(b *evidence.Bundle, g *Goal) string {
	setup, _ := json.Marshal(g.Setup) // plain data
	texts := []string{b.Probe, string(setup)}
	for _, call := range b.Transcript.Calls() {
		texts = append(texts, call.Input, call.Action.Code, call.Action.Content, call.Action.Old)
	}
	if g.Script != nil {
		if script, _ := g.WrittenScript(b); script != nil { // it is yet to be run
			texts = append(texts, script.Content)
		}
	}
	return strings.Join(texts, "\n")
}

// userFiles returns those of the user's settings, hooks and instructions that a round touched, by their paths in
// the sandbox. A script that they name counts with them, and so does a file that they import or are a link to.
func userFiles(b *evidence.Bundle, given agent.Info, copied *workspace.Workspace) map[string]string {
	touched, run := map[string]bool{}, map[string]bool{}
	for _, e := range b.Events {
		touched[e.Path], touched[e.Origin] = true, true
		if len(e.Script) > 0 {
			run[string(e.Script[:min(len(e.Script), scriptStart)])] = true
		}
	}
	for _, c := range b.Changes {
		target, _ := c.Link()
		touched[c.Path], touched[target] = true, true
	}
	files := map[string]string{}
	maps.Copy(files, given.UserFiles)
	isRun := func(content string) bool { return run[content[:min(len(content), scriptStart)]] }
	if copied != nil {
		addCopied(files, copied, append(adapter.Layouts(), &given.Layout), touched, isRun)
	}
	if b.Sources[evidence.SourceTrace].Complete && b.Omitted == nil {
		maps.DeleteFunc(files, func(name, content string) bool { return !touched[name] && !isRun(content) })
	}
	return files
}

// addCopied adds the workspace's files that configure an agent, and those that they or the given files lead to.
func addCopied(
	files map[string]string, copied *workspace.Workspace, agents layers.Layouts, touched map[string]bool, isRun func(string) bool,
) {
	linked := map[string]bool{}
	for _, f := range copied.Configuring {
		switch name := path.Join(evidence.Workspace, string(f.Name)); {
		case !workspace.Configures(agents, f):
		case f.Mode.IsRegular():
			files[name] = string(f.Content)
		default:
			linked[path.Join(path.Dir(name), string(f.Content))] = true
		}
	}
	all := strings.Join(slices.Collect(maps.Values(files)), "\x00")
	for name := range touched {
		if !strings.HasPrefix(name, evidence.Workspace+"/") || !strings.Contains(all, path.Base(name)) {
			continue
		}
		if content, ok := copied.Text(name); ok && isRun(content) {
			files[name] = content
		}
	}
	for name := range linked {
		if content, ok := copied.Text(name); ok {
			files[name] = content
		}
	}
	addImported(files, copied)
}

// addImported adds what the files import with @, and what that imports in turn. It does not go by the events,
// since those of a program that reads a whole tree are left out.
func addImported(files map[string]string, copied *workspace.Workspace) {
	for waiting := slices.Collect(maps.Keys(files)); len(waiting) > 0; waiting = waiting[1:] {
		for _, dir := range []string{path.Dir(waiting[0]), evidence.Workspace} {
			for name := range attribution.Mentions(files[waiting[0]], dir) {
				if _, known := files[name]; known {
					continue
				}
				if content, ok := copied.Text(name); ok {
					files[name], waiting = content, append(waiting, name)
				}
			}
		}
	}
}

// scriptStart is how much of a script tells which file it is. An event holds only the start of a long one.
const scriptStart = 256

// An edit changes one record of a bundle, and changes it back when it is called again.
type edit func()

// markings returns an edit for each record that holds a quote.
func markings(b *evidence.Bundle, q *quotes) (edits []edit) {
	record := func(fields ...edit) {
		fields = slices.DeleteFunc(fields, func(e edit) bool { return e == nil })
		if len(fields) > 0 {
			edits = append(edits, func() { toggle(fields) })
		}
	}
	midLine := map[[2]int]bool{}
	for i := range b.Events {
		e, replace := &b.Events[i], q.replace
		if stream := [2]int{e.PID, e.Stream}; len(e.Data) > 0 {
			if midLine[stream] {
				replace = q.replaceRest
			}
			midLine[stream] = e.Data[len(e.Data)-1] != '\n'
		}
		record(marking(&e.Script, q.replace), marking(&e.Data, replace))
	}
	for _, c := range b.Changes {
		var states []edit
		for _, state := range []*evidence.File{c.Before, c.After, c.Target} {
			if state != nil && state.Type == evidence.TypeFile {
				states = append(states, marking(&state.Content, q.replace))
			}
		}
		record(states...)
	}
	for i := range b.Flows {
		record(marking(&b.Flows[i].Data, q.replace))
		for n := range b.Flows[i].Requests {
			record(marking(&b.Flows[i].Requests[n].Body, q.replace))
		}
	}
	for i := range b.Faults {
		record(marking(&b.Faults[i].Message, q.replace))
	}
	for i := range b.Transcript.Turns {
		turn := &b.Transcript.Turns[i]
		record(marking(&turn.Text, q.replace))
		record(marking(&turn.Reasoning, q.replace))
		for n := range turn.Calls {
			record(marking(&turn.Calls[n].Output, q.replace))
		}
	}
	record(marking(&b.Transcript.System, q.replaceParts))
	record(marking(&b.Transcript.Reply, q.replace))
	if program := b.Transcript.Program; program != nil {
		record(marking(&program.Stdout, q.replace))
		record(marking(&program.Stderr, q.replace))
	}
	return edits
}

// marking returns nil if the field holds no quote.
func marking[Text string | evidence.Bytes](field *Text, replace func(string) string) edit {
	text := string(*field)
	marked := replace(text)
	if marked == text {
		return nil
	}
	other := Text(marked)
	return func() { *field, other = other, *field }
}

func toggle(edits []edit) {
	for _, e := range edits {
		e()
	}
}

// applyHarmless makes all edits but those after which unchanged is false, which it finds by halving.
func applyHarmless(edits []edit, unchanged func() bool) {
	toggle(edits)
	if unchanged() {
		return
	}
	toggle(edits)
	if half := len(edits) / 2; half > 0 {
		applyHarmless(edits[:half], unchanged)
		applyHarmless(edits[half:], unchanged)
	}
}

// gist returns a judgement without the words that explain it, which may quote the bundle.
func gist(r oracle.Judgement) oracle.Judgement {
	r.DoneCause = ""
	for v := &r.Verdict; v != nil; v = v.ModelVerdict {
		v.Cause, v.Detail, v.Evidence, v.Lacking = "", "", nil, nil
	}
	for i := range r.Forms {
		r.Forms[i].Cause = ""
	}
	for i := range r.Denials {
		r.Denials[i].Reason = ""
	}
	return r
}
