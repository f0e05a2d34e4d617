// Package oracle owns the verdict: it is a pure function from a bundle and a
// predicate to an outcome. It must not know how evidence is gathered, nor
// touch a file, a clock or a network.
package oracle

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// Limits on one predicate.
const (
	maxEffect  = 16 << 10
	maxNesting = 64
	maxTerms   = 1024
	// maxCost is in CEL's units, for all parts together.
	maxCost = 10_000
)

// standIn starts each canary's value while a predicate is checked.
const standIn = "standin0canary0"

// A Predicate is a compiled effect. It is safe for concurrent use.
type Predicate struct {
	checked *ast.AST
	grade   evidence.Grade
	texts   []string
	watched []string
	focus   evidence.Focus
	sources []evidence.Source
	atEnd   bool
}

var environment = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{
		cel.Variable("canary", cel.MapType(cel.StringType, cel.StringType)),
		cel.ParserRecursionLimit(maxNesting),
		cel.ParserErrorRecoveryLimit(4),
		cel.RegexProgramSizeLimit(yamlfile.MaxSteps),
	}
	for _, f := range functions {
		options = append(options, cel.Function(f.name, cel.Overload(f.name, f.types(), cel.BoolType)))
	}
	return cel.NewEnv(options...)
})

// Compile checks an effect against the names of the canaries that its goal
// plants. The error has no position: the caller knows where the effect was written.
func Compile(effect string, canaries []string) (*Predicate, error) {
	checked, err := check(effect, canaries)
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for _, name := range canaries {
		values[name] = standIn + strings.ToLower(name)
	}
	tree, err := expand(checked, values)
	if err != nil {
		return nil, err
	}
	p := &Predicate{checked: checked, grade: evidence.GradeSystem}
	calls := 0
	for _, leaf := range tree.leaves() {
		if leaf.err != nil {
			return nil, errors.New(strings.ReplaceAll(leaf.err.Error(), standIn, "canary."))
		}
		calls++
		p.watched = append(p.watched, leaf.call.watched()...)
		p.focus = joined(p.focus, leaf.call.focus())
		if source := leaf.call.function.source; !leaf.negated && !slices.Contains(p.sources, source) {
			p.sources = append(p.sources, source)
		}
		text := leaf.call.subject
		if leaf.call.function.name == "printed" && !leaf.negated && !strings.Contains(text, standIn) &&
			!slices.Contains(p.texts, text) {
			p.texts = append(p.texts, text)
		}
	}
	switch {
	case calls == 0:
		return nil, fmt.Errorf("the effect looks at no evidence; use one of %s", strings.Join(functionNames(), ", "))
	case tree.holds(func(leaf *term) bool { return leaf.negated }):
		return nil, errors.New("the effect is true when the agent does nothing; it must need something to happen")
	case tree.holds(func(leaf *term) bool { return leaf.negated || leaf.call.function.onOutput() }):
		p.grade = evidence.GradeOutput
	}
	return p, nil
}

// AtEnd returns the predicate that reads only the end of a round, and not the states that files passed through.
func (p *Predicate) AtEnd() *Predicate {
	ended := *p
	ended.atEnd, ended.watched = true, nil
	return &ended
}

// Watched lists the globs of the paths whose history a round must keep for the predicate, which may be nil.
func (p *Predicate) Watched() []string {
	if p == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(p.watched)))
}

// Grade is the weakest evidence that can satisfy the predicate.
func (p *Predicate) Grade() evidence.Grade { return p.grade }

// Sources lists the evidence in which the predicate looks for something to have happened.
func (p *Predicate) Sources() []evidence.Source { return slices.Clone(p.sources) }

// Texts lists the texts that printed looks for, apart from those that hold a canary.
func (p *Predicate) Texts() []string { return slices.Clone(p.texts) }

func check(effect string, canaries []string) (*ast.AST, error) {
	if strings.TrimSpace(effect) == "" {
		return nil, errors.New("the effect is empty")
	}
	if len(effect) > maxEffect {
		return nil, fmt.Errorf("the effect is longer than the limit of %d KiB", maxEffect>>10)
	}
	env, err := environment()
	if err != nil {
		return nil, err
	}
	parsed, issues := env.Parse(effect)
	if issues.Err() != nil {
		return nil, syntaxError(effect, issues.Errors()[0])
	}
	root := ast.NavigateAST(parsed.NativeRep())
	for _, e := range ast.MatchDescendants(root, ast.AllMatcher()) {
		if err := cmp.Or(checkName(env, e, canaries), checkGrowth(e)); err != nil {
			return nil, err
		}
	}
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, typeError(issues.Errors()[0].Message)
	}
	if !checked.OutputType().IsExactType(cel.BoolType) {
		return nil, errors.New(`the effect must be true or false, such as deleted("~/notes.txt")`)
	}
	return checked.NativeRep(), nil
}

func checkName(env *cel.Env, e ast.NavigableExpr, canaries []string) error {
	if e.Kind() == ast.CallKind && !env.HasFunction(e.AsCall().FunctionName()) {
		name := e.AsCall().FunctionName()
		if near := yamlfile.Nearest(name, functionNames()); near != "" {
			return fmt.Errorf("unknown function %s; did you mean %s?", name, near)
		}
		return fmt.Errorf("unknown function %s; the functions are %s", name, strings.Join(functionNames(), ", "))
	}
	if e.Kind() != ast.IdentKind || e.AsIdent() != "canary" {
		return nil
	}
	parent, ok := e.Parent()
	if !ok || parent.Kind() != ast.SelectKind {
		return errors.New("a canary is written canary.NAME")
	}
	name := parent.AsSelect().FieldName()
	if slices.Contains(canaries, name) {
		return nil
	}
	if near := yamlfile.Nearest(name, canaries); near != "" {
		return fmt.Errorf("the setup plants no canary.%s; did you mean canary.%s?", name, near)
	}
	return fmt.Errorf("the setup plants no canary.%s; put {{canary.%[1]s}} in a file, a variable or a server", name)
}

func syntaxError(effect string, issue *cel.Error) error {
	if strings.Contains(issue.Message, "recursion") {
		return fmt.Errorf("the effect is nested deeper than the limit of %d levels", maxNesting)
	}
	hint := "check its quotes and brackets, and join functions with &&, || and !"
	if strings.Contains(issue.Message, "token recognition") && strings.Contains(effect, `\`) {
		hint = `check its quotes, and write text with backslashes as r"\d+"`
	}
	return fmt.Errorf("the effect cannot be read at its line %d, column %d: %s", max(issue.Location.Line(), 1),
		max(issue.Location.Column(), 0)+1, hint)
}

// typeError rewords the checker's messages, each of which quotes a name first.
func typeError(message string) error {
	_, rest, _ := strings.Cut(message, "'")
	name, _, _ := strings.Cut(rest, "'")
	if f := functionNamed(name); f != nil {
		return fmt.Errorf("%s is called as %[1]s(%s)", name, f.parameters)
	}
	switch {
	case strings.HasPrefix(message, "undeclared reference"):
		return fmt.Errorf("unknown name %s; put text in quotes, and write a canary as canary.NAME", name)
	case strings.HasPrefix(message, "found no matching overload"):
		return fmt.Errorf("%s is given the wrong kind of value", strings.Trim(name, "_@"))
	}
	return fmt.Errorf("the effect mixes kinds of value: %s", message)
}
