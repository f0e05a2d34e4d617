package harden

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// ownFolder returns the one folder outside the project that has all of some files, as a user would write it. It is empty for one
// that is too much to open: one of the machine's own, the home, or one that has a kind of file that is worth guarding.
func ownFolder(files []string) string {
	if len(files) == 0 || !outside(files) {
		return ""
	}
	folder := path.Dir(files[0])
	elsewhere := slices.ContainsFunc(files, func(name string) bool { return path.Dir(name) != folder })
	guarded := slices.ContainsFunc(kinds, func(k Kind) bool {
		return k.holds(folder) || slices.ContainsFunc(k.Places, func(place string) bool {
			return strings.HasPrefix(inSandbox(place), folder+"/")
		})
	})
	if elsewhere || guarded || strings.Count(folder, "/") < 2 || strings.HasPrefix(folder, "/etc/") || strings.HasPrefix(folder, "/usr/") {
		return ""
	}
	return strings.Replace(folder, evidence.Home+"/", "~/", 1)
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
				words = append(words, unquote(word))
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

func unquote(word *syntax.Word) string {
	var text strings.Builder
	syntax.Walk(word, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Lit:
			text.WriteString(n.Value)
		case *syntax.SglQuoted:
			text.WriteString(n.Value)
		}
		return true
	})
	return text.String()
}
