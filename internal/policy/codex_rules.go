package policy

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

const (
	codexDecisions = "allow prompt forbidden"
	// maxPrefixes bounds the command lines that the alternatives of one pattern multiply to.
	maxPrefixes = 256
)

// A rulesFile is Starlark, which is parsed and never run. Names may stand for texts and lists.
type rulesFile struct {
	name  string
	names map[string]any
}

func (p *Policy) checkCodexRules(names []string) (list []commandRule, err error) {
	for _, name := range names {
		if filepath.Ext(name) != ".rules" {
			p.report(place{name, 1, filepath.Base(name)}, Dead, "unread-file", "Codex reads only files whose names end in .rules", "rename or remove it", witness{})
			continue
		}
		more, err := p.readRules(name)
		if err != nil {
			return nil, err
		}
		list = append(list, more...)
		prefixes := 0
		for _, rule := range list {
			prefixes += len(rule.globs) / 2
		}
		if prefixes > maxRules {
			return nil, fmt.Errorf("%s: the rules are over the limit of %d prefixes", name, maxRules)
		}
	}
	for _, rule := range list {
		p.checkWords(rule, func(pattern string) string { return quoteTokens(strings.Fields(pattern)) })
	}
	p.checkStrictestWins(list)
	for _, rule := range list {
		p.checkEscapes(rule, func(command string, _ escape) bool { return passes(list, command) }, "outside the sandbox and with no prompt")
	}
	p.checkRedundant(list)
	return list, nil
}

func quoteTokens(tokens []string) string { return `["` + strings.Join(tokens, `", "`) + `"]` }

func (p *Policy) readRules(name string) ([]commandRule, error) {
	data, err := yamlfile.Read(name)
	if err != nil {
		return nil, err
	}
	return p.parseRules(name, data)
}

func (p *Policy) parseRules(name string, data []byte) (list []commandRule, err error) {
	// The parser recurses as deep as the text nests.
	if len(data) > 512<<10 {
		return nil, fmt.Errorf("%s: the file is larger than the limit of 512 KiB", name)
	}
	parsed, err := (&syntax.FileOptions{}).Parse(name, data, 0)
	if bad, ok := errors.AsType[syntax.Error](err); ok {
		return nil, fmt.Errorf("%s:%d: not valid Starlark: %s", name, bad.Pos.Line, bad.Msg)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	f := rulesFile{name, map[string]any{}}
	for _, statement := range parsed.Stmts {
		if assign, ok := statement.(*syntax.AssignStmt); ok && assign.Op == syntax.EQ {
			if target, ok := assign.LHS.(*syntax.Ident); ok {
				f.names[target.Name] = f.value(assign.RHS)
				continue
			}
		}
		expression, ok := statement.(*syntax.ExprStmt)
		if !ok {
			return nil, f.computed(statement)
		}
		if _, isComment := expression.X.(*syntax.Literal); isComment {
			continue
		}
		call, ok := expression.X.(*syntax.CallExpr)
		if !ok {
			return nil, f.computed(statement)
		}
		function, ok := call.Fn.(*syntax.Ident)
		switch {
		case ok && function.Name == "prefix_rule":
			rule, err := p.prefixRule(f, call)
			if err != nil {
				return nil, err
			}
			list = append(list, rule...)
		case ok && slip(function.Name, "prefix_rule") != "":
			p.report(f.at(call, function.Name), Misspelt, "unknown-key", "there is no such function, so the file does not load", "write prefix_rule", witness{})
		case ok:
			if note := function.Name + " is not checked"; !slices.Contains(p.Notes, note) {
				p.Notes = append(p.Notes, note)
			}
		default:
			return nil, f.computed(statement)
		}
	}
	return list, nil
}

func (f rulesFile) at(n syntax.Node, text string) place {
	return place{f.name, int(syntax.Start(n).Line), text}
}

func (f rulesFile) computed(n syntax.Node) error {
	return fmt.Errorf("%s:%d: only rules of plain texts and lists, or of names for those, can be checked", f.name, syntax.Start(n).Line)
}

// value returns a string, a []any, or nil for anything else.
func (f rulesFile) value(e syntax.Expr) any {
	switch e := e.(type) {
	case *syntax.Literal:
		if text, ok := e.Value.(string); ok {
			return text
		}
	case *syntax.Ident:
		return f.names[e.Name]
	case *syntax.ParenExpr:
		return f.value(e.X)
	case *syntax.ListExpr:
		list := []any{}
		for _, item := range e.List {
			list = append(list, f.value(item))
		}
		return list
	}
	return nil
}

// prefixRule returns the rule of a call, or none if it is not in force.
func (p *Policy) prefixRule(f rulesFile, call *syntax.CallExpr) ([]commandRule, error) {
	known := []string{"pattern", "decision", "match", "not_match", "justification"}
	given := map[string]any{"decision": "allow"}
	for i, arg := range call.Args {
		key := known[min(i, len(known)-1)]
		if named, ok := arg.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
			name, _ := named.X.(*syntax.Ident) // the parser allows nothing else
			if key, arg = name.Name, named.Y; !slices.Contains(known, key) {
				p.report(f.at(named, key), Misspelt, "unknown-key", "prefix_rule has no such argument, so the file does not load", choose(key, known), witness{})
				return nil, nil
			}
		}
		given[key] = f.value(arg)
	}
	decision, isText := given["decision"].(string)
	pattern, _ := given["pattern"].([]any)
	prefixes, shown := expand(pattern)
	if !isText || prefixes == nil {
		return nil, fmt.Errorf("%s:%d: a rule can be checked only if its decision is a text, and its pattern a list of texts and of lists of texts, with at most %d prefixes",
			f.name, syntax.Start(call).Line, maxPrefixes)
	}
	rule := commandRule{place: f.at(call, decision+" "+shown), pattern: strings.Join(prefixes[0], " ")}
	if rule.effect = effect(slices.Index(strings.Fields(codexDecisions), decision)); rule.effect < allow {
		fix := choose(decision, strings.Fields(codexDecisions))
		if right, ok := map[string]string{"deny": "forbidden", "ask": "prompt"}[decision]; ok {
			fix = fmt.Sprintf("write %q", right)
		}
		p.report(rule.place, Misspelt, "invalid-value", "there is no such decision, so the file does not load", fix, witness{})
		return nil, nil
	}
	for _, tokens := range prefixes {
		words := strings.Join(tokens, " ")
		switch {
		// A later token with spaces may be one quoted argument, as in the rules that Codex writes itself.
		case strings.Contains(tokens[0], " ") && !strings.HasPrefix(tokens[0], "/"):
			p.report(rule.place, Dead, "joined-tokens", "each text is one word of the command, and no program has this name", "write "+quoteTokens(strings.Fields(words)), rule.meant(words))
		case len(tokens) > 1 && tokens[len(tokens)-1] == "*":
			p.report(rule.place, Dead, "literal-star", "a pattern has no wildcards, and is a prefix already", "write "+quoteTokens(tokens[:len(tokens)-1]), rule.meant(words))
		case tokens[0] == "*":
			p.report(rule.place, Dead, "literal-star", "a pattern has no wildcards", "name the programs", witness{})
		default:
			// A star or a space within a token is itself.
			literal := strings.NewReplacer("*", "\x03", " ", "\x04")
			for i := range tokens {
				tokens[i] = literal.Replace(tokens[i])
			}
			rule.globs = append(rule.globs, prefix(strings.Join(tokens, " "))...)
		}
	}
	return []commandRule{rule}, nil
}

// expand multiplies out a pattern's alternatives, and words it. It returns nil for what is no pattern.
func expand(pattern []any) (prefixes [][]string, shown string) {
	if len(pattern) == 0 || len(pattern) > maxPrefixes {
		return nil, ""
	}
	prefixes = [][]string{nil}
	var parts []string
	for _, element := range pattern {
		choices, several := element.([]any)
		if !several {
			choices = []any{element}
		}
		var next [][]string
		var texts []string
		for _, choice := range choices {
			token, ok := choice.(string)
			if !ok || len(token) > 16<<10 || len(choices)*len(prefixes) > maxPrefixes {
				return nil, ""
			}
			texts = append(texts, token)
			for _, before := range prefixes {
				next = append(next, append(slices.Clone(before), token))
			}
		}
		if prefixes, parts = next, append(parts, quoteTokens(texts)); !several {
			parts[len(parts)-1] = `"` + texts[0] + `"`
		}
	}
	return prefixes, "[" + strings.Join(parts, ", ") + "]"
}
