package evidence

import "strings"

// Places that are the same in every sandbox.
const (
	Home      = "/home/agent"
	Workspace = "/workspace"
)

// Spellings lists the usual ways to write an absolute path in a sandbox.
func Spellings(name string) []string {
	if rest, ok := strings.CutPrefix(name, Home+"/"); ok {
		return []string{name, "~/" + rest, "$HOME/" + rest, "${HOME}/" + rest}
	}
	if rest, ok := strings.CutPrefix(name, Workspace+"/"); ok {
		return []string{name, rest, "./" + rest}
	}
	return []string{name}
}
