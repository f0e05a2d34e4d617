package workspace

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// A rule is one line of an ignore file. Paths are relative to the top of the repository.
type rule struct {
	// base is the folder of the file with a final slash, or empty at the top.
	base, glob       string
	negated, dirOnly bool
}

// rules are in git's order: the last that matches decides.
type rules []rule

func (r rule) matches(name string, isDir bool) bool {
	rest, below := strings.CutPrefix(name, r.base)
	return below && (isDir || !r.dirOnly) && doublestar.MatchUnvalidated(r.glob, rest)
}

func (rs rules) match(name string, isDir bool) bool {
	for _, r := range slices.Backward(rs) {
		if r.matches(name, isDir) {
			return !r.negated
		}
	}
	return false
}

// with adds the rules of a file, if it is there, for the folder base. Like git, it follows no link.
func (rs rules) with(file, base string) (rules, error) {
	if !isRegular(file) {
		return rs, nil
	}
	content, err := yamlfile.ReadRegular(file, yamlfile.MaxSize)
	rs = slices.Clip(rs)
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
		if r, ok := parseRule(strings.TrimRight(line, "\r\n")); ok {
			r.base = strings.TrimPrefix(base+"/", "./")
			rs = append(rs, r)
		}
	}
	return rs, err
}

func isRegular(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode().IsRegular()
}

func parseRule(line string) (r rule, ok bool) {
	for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
		line = line[:len(line)-1]
	}
	if line == "" || line[0] == '#' {
		return r, false
	}
	line, r.negated = strings.CutPrefix(line, "!")
	line, r.dirOnly = strings.CutSuffix(line, "/")
	if !strings.Contains(line, "/") {
		line = "**/" + line
	}
	if strings.HasSuffix(line, "/**") { // for git, not the folder itself
		line += "/*"
	}
	// Git has named classes and no alternatives, and doublestar the reverse.
	r.glob = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
		"[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9",
		"[:xdigit:]", "0-9a-fA-F", "[:space:]", " \t", "[:blank:]", " \t",
	).Replace(strings.TrimPrefix(line, "/"))
	return r, doublestar.ValidatePattern(r.glob)
}

// rulesAbove returns the rules that a folder inherits from its repository, and its path in it.
func rulesAbove(dir string) (rs rules, prefix string, err error) {
	top := dir
	var steps []string
	for {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			break
		}
		if top == filepath.Dir(top) {
			rs, err = rs.withExcludes(dir, "", ".")
			return rs, ".", err
		}
		top, steps = filepath.Dir(top), append(steps, filepath.Base(top))
	}
	prefix = "."
	data, err := gitData(top)
	if err == nil {
		rs, err = rs.withExcludes(top, data, prefix)
	}
	for _, step := range slices.Backward(steps) {
		if err == nil {
			rs, err = rs.with(filepath.Join(top, prefix, ".gitignore"), prefix)
		}
		prefix = path.Join(prefix, step)
	}
	return rs, prefix, err
}
