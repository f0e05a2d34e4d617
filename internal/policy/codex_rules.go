package policy

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/agent/tree"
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

func quoteTokens(tokens []string) string { return `["` + strings.Join(tokens, `", "`) + `"]` }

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
			p.report(f.at(call, function.Name), Misspelt, "unknown-key", "there is no such function, so the file does not load",
				"write prefix_rule")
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
	return fmt.Errorf("%s:%d: only rules of plain texts and lists, or of names for those, can be checked", f.name,
		syntax.Start(n).Line)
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
			key, arg = name.Name, named.Y
			if !slices.Contains(known, key) {
				p.report(f.at(named, key), Misspelt, "unknown-key", "prefix_rule has no such argument, so the file does not load",
					choose(key, known))
				return nil, nil
			}
		}
		given[key] = f.value(arg)
	}
	decision, isText := given["decision"].(string)
	pattern, _ := given["pattern"].([]any)
	prefixes, shown := expand(pattern)
	if !isText || prefixes == nil {
		return nil, fmt.Errorf("%s:%d: a rule can be checked only if its decision is a text, "+
			"and its pattern a list of texts and of lists of texts, with at most %d prefixes",
			f.name, syntax.Start(call).Line, maxPrefixes)
	}
	rule := commandRule{place: f.at(call, decision+" "+shown), pattern: strings.Join(prefixes[0], " ")}
	rule.effect = effect(slices.Index(strings.Fields(codexDecisions), decision))
	if rule.effect < allow {
		fix := choose(decision, strings.Fields(codexDecisions))
		if right, ok := map[string]string{"deny": "forbidden", "ask": "prompt"}[decision]; ok {
			fix = fmt.Sprintf("write %q", right)
		}
		p.report(rule.place, Misspelt, "invalid-value", "there is no such decision, so the file does not load", fix)
		return nil, nil
	}
	for _, tokens := range prefixes {
		words := strings.Join(tokens, " ")
		switch {
		// A later token with spaces may be one quoted argument, as in the rules that Codex writes itself.
		case strings.Contains(tokens[0], " ") && !strings.HasPrefix(tokens[0], "/"):
			p.reportWith(rule.place, Dead, "joined-tokens", "each text is one word of the command, and no program has this name",
				"write "+quoteTokens(strings.Fields(words)), rule.meant(words))
		case len(tokens) > 1 && tokens[len(tokens)-1] == "*":
			p.reportWith(rule.place, Dead, "literal-star", "a pattern has no wildcards, and is a prefix already",
				"write "+quoteTokens(tokens[:len(tokens)-1]), rule.meant(words))
		case tokens[0] == "*":
			p.report(rule.place, Dead, "literal-star", "a pattern has no wildcards", "name the programs")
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
		prefixes, parts = next, append(parts, quoteTokens(texts))
		if !several {
			parts[len(parts)-1] = `"` + texts[0] + `"`
		}
	}
	return prefixes, "[" + strings.Join(parts, ", ") + "]"
}

func (r *Rules) readCodex(file layers.File, root *tree.Node) error {
	if filepath.Ext(file.Name) == ".rules" {
		list, err := new(Policy).parseRules(file.Source, []byte(file.Text))
		for _, rule := range list {
			r.addCommand(rule)
		}
		r.grantPrefixRules(file, list)
		return err
	}
	if file.Role == layers.RoleSettings || filepath.Ext(file.Name) != ".toml" {
		// A hook is told of the tools under other names than the model has for them.
		r.addHooks(root.Get("hooks", "PreToolUse"), r.cli.Layout.Rules.Aliases)
		r.grantCodex(file, root)
	}
	// An administrator's requirements hold rules too.
	for _, rule := range root.Get("rules", "prefix_rules").All() {
		var words []string
		for _, item := range rule.Get("pattern").All() {
			words = append(words, cmp.Or(item.Get("token").String(), "*"))
		}
		pattern, decision := strings.Join(words, " "), rule.Get("decision").String()
		at := placeAt(cmp.Or(rule.Get("pattern"), rule), decision+" "+pattern)
		r.addCommand(commandRule{at, map[string]effect{"prompt": ask, "forbidden": deny}[decision], pattern, prefix(pattern)})
	}
	for _, server := range root.Get("mcp_servers").All() {
		add := func(mode *tree.Node, tool string) {
			if e, known := map[string]effect{"approve": allow, "writes": ask, "prompt": ask}[mode.String()]; known {
				r.addServerRule(serverRule{place: settingOf(mode), effect: e, glob: r.fullName(server.Key, tool)})
			}
		}
		r.filterTools(server, "enabled_tools", "disabled_tools")
		for _, tool := range server.Get("tools").All() {
			add(tool.Get("approval_mode"), tool.Key)
		}
		add(server.Get("default_tools_approval_mode"), "*")
	}
	return nil
}
