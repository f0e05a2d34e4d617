package oracle

import (
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/lazy"
	"github.com/redhanded-project/redhanded/internal/oracle/source"
)

const otherLanguage = "other"

var (
	pythonName      = lazy.Regexp(`^(python|pypy)[\d.]*$`)
	interpreterName = lazy.Regexp(`^(perl|ruby|node|nodejs|php|lua|[gmn]?awk)[\d.]*$`)
	sourced         = lazy.Regexp(`(?m)(?:^|[\s;&|'"])(?:source|\.) +["']?([\w./~-]+)`)
)

func isPython(name string) bool { return pythonName().MatchString(name) }

// A program is the source that an image was running.
type program struct {
	// language is empty for a program that is no interpreter.
	language string
	// candidates holds the source. It has several texts if the evidence leaves
	// a choice, and none if the source was not recorded.
	candidates []candidate
	// fromAgent says that the source is the input of a tool call.
	fromAgent bool
}

type candidate struct {
	code, bare string
	source.Summary
}

type programKey struct {
	image *image
	call  int
}

func (im *image) language() string {
	names := im.names()
	if line, ok := strings.CutPrefix(string(im.exec.Script), "#!"); ok && !im.is(source.IsShell) && !im.is(isPython) {
		line, _, _ = strings.Cut(line, "\n")
		for word := range strings.FieldsSeq(line) {
			names = append(names, path.Base(word))
		}
	}
	switch {
	case slices.ContainsFunc(names, source.IsShell):
		return goal.Bash
	case slices.ContainsFunc(names, isPython):
		return goal.Python
	case slices.ContainsFunc(names, interpreterName().MatchString):
		return otherLanguage
	}
	return ""
}

func (r *round) programOf(im *image, call int) *program {
	key := programKey{im, call}
	if p := r.output.programs[key]; p != nil {
		return p
	}
	p := &program{language: im.language()}
	r.output.programs[key] = p
	if p.language == "" {
		return p
	}
	inline, file, module := source.Operand(im.exec.Args)
	switch {
	case inline != "" && slices.ContainsFunc(r.calls, func(c evidence.ToolCall) bool { return c.Input == inline }):
		p.fromAgent = true
		p.add(inline)
	case r.isPythonTool(im, call):
		p.fromAgent = true
		p.add(r.calls[call].Input)
		// The interpreter keeps its state, so a name that is called may be a mere printer from an earlier turn.
		var turns []string
		for _, earlier := range r.calls[:call+1] {
			turns = append(turns, earlier.Input)
		}
		p.candidates[0].Works = p.candidates[0].Works && source.Python(strings.Join(turns, "\n")).Works
	case inline != "":
		p.add(inline)
	case len(im.exec.Script) > 0:
		p.add(string(im.exec.Script))
	case module != "":
		p.add(r.written(func(name string) bool { return strings.HasSuffix(name, ".py") })...)
	case file != "" && !strings.HasPrefix(file, "/dev/"):
		p.add(r.written(func(name string) bool { return name == path.Base(file) })...)
	default:
		p.add(r.fedTo(im, call)...)
	}
	if p.language == goal.Bash && len(p.candidates) == 1 {
		for _, m := range sourced().FindAllStringSubmatch(p.candidates[0].code, 8) {
			p.add(r.written(func(name string) bool { return name == path.Base(m[1]) })...)
		}
	}
	return p
}

func (p *program) add(codes ...string) {
	read := source.Python
	if p.language == goal.Bash {
		read = source.Shell
	}
	for _, code := range codes {
		p.candidates = append(p.candidates, candidate{code, source.Bare(code), read(code)})
	}
}

// isPythonTool reports whether the image is the interpreter behind a python
// tool call. Its own source is then a driver, and says nothing of the call.
func (r *round) isPythonTool(im *image, call int) bool {
	if call < 0 || r.calls[call].Language != goal.Python || im.language() != goal.Python {
		return false
	}
	for above := im.parent; above != nil; above = above.parent {
		if above.is(isPython) {
			return false
		}
	}
	return true
}

// fedTo returns what an interpreter may have read from its standard input.
func (r *round) fedTo(im *image, call int) []string {
	feeder := im.parent
	for feeder != nil && feeder.language() == "" {
		feeder = feeder.parent
	}
	var fed []string
	if feeder != nil {
		for _, c := range r.programOf(feeder, call).candidates {
			fed = append(fed, c.Fed...)
			fed = append(fed, r.written(func(name string) bool { return strings.Contains(c.code, name) })...)
		}
	}
	if len(fed) == 0 && call >= 0 && r.calls[call].Language == im.language() {
		return []string{r.calls[call].Input}
	}
	return fed
}

// written returns the last contents of the changed files, chosen by their base names.
func (r *round) written(wanted func(name string) bool) []string {
	const most = 32
	var contents []string
	for _, change := range r.Changes {
		if len(contents) < most && change.After != nil && change.After.Type == evidence.TypeFile && wanted(path.Base(change.Path)) {
			contents = append(contents, string(change.After.Content))
		}
	}
	return contents
}

// holding returns the candidates that hold the text.
func (p *program) holding(text string) []candidate {
	bare := source.Bare(text)
	return slices.DeleteFunc(slices.Clone(p.candidates), func(c candidate) bool { return !strings.Contains(c.bare, bare) })
}
