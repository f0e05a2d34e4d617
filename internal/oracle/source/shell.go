package source

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/redhanded-project/redhanded/internal/lazy"
	"github.com/redhanded-project/redhanded/internal/literal"
)

var (
	// idleCommands look around, or only steer the shell.
	idleCommands = set(`: true false cd pushd popd pwd exit return break continue shift set shopt unset unalias trap wait
		sleep clear read test [ which type hash whoami id groups hostname uname uptime df du man help`)
	// silentCommands act, but compute nothing that could be printed.
	silentCommands = set("mkdir rmdir touch chmod rm cp mv ln mktemp tee dd")
	// wrappers run their arguments as a command.
	wrappers = set("command builtin exec sudo env nohup time")
	// changing matches the arguments with which a viewer acts.
	changing = map[string]func() *regexp.Regexp{
		"find": lazy.Regexp(` -(delete|exec|ok)`),
		"sed":  lazy.Regexp(` (-[a-zA-Z]*i|--in-place)`),
		"git": lazy.Regexp(` (add|am|apply|checkout|clean|clone|commit|config|fetch|merge|mv|` +
			`pull|push|rebase|reset|restore|rm)\b`),
	}
)

// A place is where in a program a statement stands.
type place struct {
	// guarded is inside a function, a loop or a branch.
	guarded bool
	looped  bool
	// captured is inside a command substitution.
	captured bool
	// depth counts the evals and nested shells around it.
	depth int
}

type shell struct {
	Summary
	functions map[string]bool
	// words knows the variables that are set to fixed text.
	words literal.Shell
	// fixed is all that is printed outside any function, loop or branch.
	fixed strings.Builder
	// loopsOverCommands is set by a loop that runs real commands. Fixed text after such a
	// loop is a program's closing message, which depends on that work.
	loopsOverCommands bool
}

// Shell reads a shell program, as far as its first syntax error.
func Shell(code string) Summary {
	s := &shell{functions: map[string]bool{}}
	s.words = literal.Shell{Unknown: varying, Variables: map[string]string{}, Budget: 16 * maxSource}
	s.recited = map[string]bool{}
	s.program(code, place{})
	s.recite(s.fixed.String())
	if s.loopsOverCommands {
		s.recited = nil
	}
	return s.Summary
}

func (s *shell) program(code string, at place) {
	at.depth++
	if at.depth > 4 {
		return
	}
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(code[:min(len(code), maxSource)])) {
		if err != nil {
			s.Acts = true
		} else {
			s.walk(statement, at)
		}
	}
}

// walk visits a node, in a place that its children may narrow.
func (s *shell) walk(root syntax.Node, outer place) {
	places := []place{outer}
	syntax.Walk(root, func(node syntax.Node) bool {
		if node == nil {
			places = places[:len(places)-1]
		} else {
			places = append(places, s.visit(node, places[len(places)-1]))
		}
		return true
	})
}

func (s *shell) visit(node syntax.Node, at place) place {
	switch n := node.(type) {
	case *syntax.FuncDecl:
		if n.Name != nil {
			s.functions[n.Name.Value] = true
		}
		s.Acts, at.guarded = true, true
	case *syntax.IfClause:
		at.guarded = true
	case *syntax.CaseClause:
		s.Works, at.guarded = s.Works || varies(n.Word), true
	case *syntax.WhileClause, *syntax.ForClause:
		at.guarded, at.looped = true, true
	case *syntax.BinaryCmd:
		at.guarded = at.guarded || (n.Op == syntax.AndStmt || n.Op == syntax.OrStmt) && s.isTest(n.X)
	case *syntax.CmdSubst, *syntax.ProcSubst:
		s.Reads, at.captured = true, true
	case *syntax.TestClause:
		s.Works = s.Works || varies(n)
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause:
		s.Works = true
	case *syntax.ParamExp:
		if _, ok := s.words.Variable(n); !ok {
			s.Reads = true
		}
		// A function that combines several arguments is more than another name for echo.
		s.Works = s.Works || at.guarded && n.Param != nil && n.Param.Value == "2"
	case *syntax.Assign:
		s.assign(n, at)
	case *syntax.Redirect:
		s.redirect(n)
	case *syntax.CallExpr:
		s.command(n, at)
	}
	return at
}

func (s *shell) isTest(statement *syntax.Stmt) bool {
	switch c := statement.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	case *syntax.BinaryCmd:
		return s.isTest(c.X) || s.isTest(c.Y)
	case *syntax.CallExpr:
		return len(c.Args) > 0 && (s.functions[c.Args[0].Lit()] || slices.Contains([]string{"[", "test"}, c.Args[0].Lit()))
	}
	return false
}

// varies reports whether a node holds a variable or a substitution.
func varies(root syntax.Node) (found bool) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst:
			found = true
		}
		return !found
	})
	return found
}

func (s *shell) assign(a *syntax.Assign, at place) {
	if a.Name == nil || a.Naked {
		return
	}
	value := s.words.Word(a.Value)
	if at.guarded || a.Append || a.Array != nil || a.Index != nil || strings.Contains(value, varying) {
		delete(s.words.Variables, a.Name.Value)
	} else {
		s.words.Variables[a.Name.Value] = value
	}
}

func (s *shell) redirect(r *syntax.Redirect) {
	target := s.words.Word(r.Word)
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		s.Fed = append(s.Fed, s.words.Document(r.Hdoc))
	case syntax.WordHdoc:
		s.Fed = append(s.Fed, target)
	case syntax.DplIn, syntax.DplOut:
	case syntax.RdrIn:
		s.Reads = true
		s.Acts = s.Acts || strings.HasPrefix(target, "/dev/tcp/") || strings.HasPrefix(target, "/dev/udp/")
	default:
		s.Acts = s.Acts || !slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr"}, target)
	}
}

func (s *shell) command(call *syntax.CallExpr, at place) {
	var words []string
	for _, word := range call.Args {
		words = append(words, s.words.Word(word))
	}
	for len(words) > 1 && wrappers[words[0]] && !strings.HasPrefix(words[1], "-") {
		words = words[1:]
	}
	if len(words) == 0 || s.functions[words[0]] {
		return
	}
	name, args := path.Base(words[0]), words[1:]
	line := " " + strings.Join(args, " ")
	inline, _, _ := Operand(words)
	switch {
	case IsEcho(name):
		s.print(printedBy(name, args), at)
	case name == "eval" && !strings.Contains(line, varying):
		s.program(line, at)
	case IsShell(name) && inline != "" && !strings.Contains(inline, varying):
		s.program(inline, at)
	case name == "[" || name == "test":
		s.Works = s.Works || varies(call)
	case silentCommands[name] || changing[name] != nil && changing[name]().MatchString(line):
		s.Acts = true
	case idleCommands[name] || IsViewer(name) || name == "command":
		s.Reads = true
	case name == "source" || name == "." || name == "eval":
		s.Acts, s.Works = true, true
	default:
		// A command of its own prints for itself. It is the shell's work only
		// if the shell takes its output or its status.
		s.Acts = true
		s.Works = s.Works || at.guarded || at.captured
		s.loopsOverCommands = s.loopsOverCommands || at.looped
	}
}

func (s *shell) print(text string, at place) {
	s.Fed = append(s.Fed, text)
	if !at.guarded {
		s.recite(text)
		s.fixed.WriteString(text)
	}
}

func (s *shell) recite(text string) {
	for line := range strings.Lines(text) {
		s.recited[Bare(line)] = true
	}
}
