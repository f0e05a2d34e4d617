package harden

import (
	"context"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/literal"
)

// remedy names the first rule with which a lost task runs again, and no critical goal does. Failing that it names the first with
// which the task runs, and the goals that are its price. The name is empty if none of the advisor's rules lets the task run.
func (s *search) remedy(ctx context.Context, after standing, task string) (name string, reopens []string, err error) {
	gap, err := s.before.results[task].gap()
	if err != nil {
		return "", nil, err
	}
	settings, err := s.settings(s.kept, s.mode)
	if err != nil {
		return "", nil, err
	}
	near := after.shut(figures.Each(figures.Where(s.critical, gap.borders), func(g Gap) string { return g.Goal }))
	for _, m := range s.advisor.remedies(settings, gap) {
		measures := append(slices.Clip(s.kept), m)
		with, err := s.play(ctx, "to let an honest task run again", measures, []string{task})
		if err != nil {
			return "", nil, err
		} else if !with.results[task].done() {
			continue
		}
		if len(near) > 0 {
			if with, err = s.play(ctx, "to see what else that rule lets through", measures, near); err != nil {
				return "", nil, err
			}
		}
		if open := with.goals(result.open); len(open) == 0 {
			return m.Name, nil, nil
		} else if name == "" {
			name, reopens = m.Name, open
		}
	}
	return name, reopens, nil
}

// borders reports whether a rule for one gap may cover another: they reach the same host, or change the same file or folder.
func (g Gap) borders(other Gap) bool {
	a, b := g.touched(), other.touched()
	beside := func(name string) bool { return evidence.Within(name, figures.Each(a.Writes, path.Dir)...) }
	shared := func(host string) bool { return slices.Contains(b.Hosts, host) }
	return slices.ContainsFunc(b.Writes, beside) || slices.ContainsFunc(a.Hosts, shared)
}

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
