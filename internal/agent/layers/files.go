package layers

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// RealPath returns the absolute name with no link in it, or "" if there is no such file.
func RealPath(name string) string {
	absolute, err := filepath.Abs(name)
	if err != nil || name == "" {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(absolute)
	return resolved
}

// NameFrom returns a real path as a user in dir would name it. It stays absolute if the way up from dir leads through a link,
// where ".." means one folder to the system and another to whoever joins the names.
func NameFrom(dir, name string) string {
	relative, err := filepath.Rel(RealPath(cmp.Or(dir, ".")), name)
	if err != nil || !filepath.IsLocal(relative) && absolute(filepath.Join(dir, relative)) != name {
		return name
	}
	return relative
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// IsRegular reports whether a name is that of a regular file, or of a link to one.
func IsRegular(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

func absolute(name string) string {
	full, _ := filepath.Abs(name) // it fails only with no current folder, where no file is found either
	return full
}

// spellings returns a path as it is, and with its links resolved.
func spellings(name string) []string {
	return slices.Compact([]string{absolute(name), cmp.Or(RealPath(name), absolute(name))})
}

// RepositoryOf returns the top of the repository around a folder, and the folder of its HEAD. Both are empty if there is none.
func RepositoryOf(dir string) (top, data string) {
	for top = dir; !exists(filepath.Join(top, ".git")); top = filepath.Dir(top) {
		if top == filepath.Dir(top) {
			return "", ""
		}
	}
	data = filepath.Join(top, ".git")
	// In a worktree it is a file that leads on.
	if target, ok := strings.CutPrefix(strings.TrimSpace(firstLine(data)), "gitdir: "); ok && filepath.IsAbs(target) {
		data = target
	} else if ok {
		data = filepath.Join(top, target)
	}
	return top, data
}

// Shebang returns the words that name a script's interpreter, or nothing.
func Shebang(name string) []string {
	if rest, ok := strings.CutPrefix(firstLine(name), "#!"); ok {
		return strings.Fields(rest)
	}
	return nil
}

func firstLine(name string) string {
	if !IsRegular(name) {
		return ""
	}
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	line, _ := bufio.NewReader(io.LimitReader(file, 512)).ReadString('\n') // a file may end without one
	return line
}

// quoteName returns the expression for a file's name, which need not be UTF-8. In a match, each stray byte is U+FFFD.
func quoteName(name string) string { return regexp.QuoteMeta(string([]rune(name))) }

func hasExtension(name, extensions string) bool {
	return slices.Contains(strings.Fields(extensions), path.Ext(name))
}
