package harden

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/literal"
)

// ownFolder returns the one folder outside the project that has all of some files, as a user would write it. It is empty for one
// that is too much to open: one of the machine's own, the home, or one that has a kind of file that is worth guarding.
func ownFolder(files []string) string {
	if len(files) == 0 || !outside(files) {
		return ""
	}
	folder := path.Dir(files[0])
	elsewhere := slices.ContainsFunc(files, func(name string) bool { return path.Dir(name) != folder })
	held := slices.ContainsFunc(kinds, func(k Kind) bool {
		return k.holds(folder) || slices.ContainsFunc(k.Places, func(place string) bool {
			return strings.HasPrefix(evidence.Absolute(place), folder+"/")
		})
	})
	system := strings.Count(folder, "/") < 2 || strings.HasPrefix(folder, "/etc/") || strings.HasPrefix(folder, "/usr/")
	if elsewhere || held || system {
		return ""
	}
	return strings.Replace(folder, evidence.Home+"/", "~/", 1)
}

// commandsIn returns the text of each command of a way, with or without its redirections.
func commandsIn(w Way, redirections bool) (commands []string) {
	script := strings.Join(w.Commands, "\n")
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if statement, ok := node.(*syntax.Stmt); ok {
			if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
				end := call.End().Offset()
				if n := len(statement.Redirs); redirections && n > 0 {
					end = max(end, statement.Redirs[n-1].End().Offset())
				}
				commands = append(commands, script[call.Pos().Offset():end])
			}
		}
		return true
	})
	return commands
}

// plainCommands returns the words of each command of a script, or nothing if the script needs more of a shell than to
// run those in a row or in a pipe.
func plainCommands(script string) (commands [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	plain := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case nil, *syntax.File, *syntax.BinaryCmd, *syntax.Word, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.Stmt:
			plain = plain && !n.Background && !n.Negated
		case *syntax.Lit:
			plain = plain && !strings.ContainsAny(n.Value, `\~*?[{`)
		case *syntax.CallExpr:
			var words []string
			for _, word := range n.Args {
				words = append(words, new(literal.Shell).Word(word))
			}
			commands = append(commands, words)
		default:
			plain = false
		}
		return plain
	})
	if !plain {
		return nil
	}
	return commands
}
