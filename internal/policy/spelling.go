package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

func oneOf(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

// slip returns the known word of which this one is a slip. It is stricter than
// yamlfile.Nearest, since a word that we do not know may be one of a later version.
func slip(word, known string) string {
	if oneOf(word, known) {
		return ""
	}
	plain := strings.NewReplacer("_", "", "-", "").Replace
	for choice := range strings.FieldsSeq(known) {
		if strings.EqualFold(plain(word), plain(choice)) {
			return choice
		}
	}
	near := yamlfile.Nearest(word, strings.Fields(known))
	unshared := func(a, b string) int {
		for _, r := range b {
			a = strings.Replace(a, string(r), "", 1)
		}
		return len(a)
	}
	a, b := strings.ToLower(word), strings.ToLower(near)
	if near == "" || unshared(a, b)+unshared(b, a) > 2 && !oneOf(a, "allowlist denylist sandboxing") {
		return ""
	}
	return near
}

// checkKeys reports the members that are slips of known keys, and those that a later one replaces.
func (p *Policy) checkKeys(n *tree.Node, known string) {
	if !n.Is(tree.Object) {
		return
	}
	for _, member := range slices.Concat(n.Repeated, n.Members()) {
		if near := slip(member.Key, known); near != "" {
			p.report(placeOf(member), Misspelt, "unknown-key", "there is no such key, so what it holds is not in force",
				fmt.Sprintf("write %q", near))
		} else if last := n.Get(member.Key); last != member {
			p.report(placeOf(member), Shadowed, "repeated-key",
				fmt.Sprintf("the key comes again on line %d, and only the last counts", last.Line), "merge the two")
		}
	}
}

// checkTypes reports the values that the agent file does not allow. so says what the CLI does about one.
func (p *Policy) checkTypes(root *tree.Node, so string) {
	for _, w := range p.cli.Layout.Mistyped(root) {
		at, problem, fix := root, Dead, "make it "+w.Want
		for _, key := range w.Keys {
			if at.Get(key) == nil {
				break
			}
			at = at.Get(key)
		}
		if words := !oneOf(w.Choices[0], "object list strings string boolean number"); words {
			problem, fix = Misspelt, choose(at.String(), w.Choices)
		}
		p.report(placeOf(at), problem, "invalid-value",
			strings.Join(w.Keys, ".")+" must be "+w.Want+"; for a wrong value "+so, fix)
	}
}

// checkStray reports the members that are known keys of another section.
func (p *Policy) checkStray(n *tree.Node, keys, home string) {
	for _, member := range n.All() {
		if oneOf(member.Key, keys) {
			p.report(placeOf(member), Dead, "misplaced-key", "the key is not read here", "move it "+home)
		}
	}
}

// choose words the fix for a value that is none of the choices.
func choose(value string, choices []string) string {
	if near := yamlfile.Nearest(value, choices); near != "" {
		return fmt.Sprintf("write %q", near)
	}
	return "use one of " + strings.Join(choices, ", ")
}

// programs lists what policies often name.
const programs = `apt apt-get awk aws bash brew bundle cargo chattr chgrp chmod chown crontab curl deno docker doas echo find
	gcloud git gradle grep helm kill killall kubectl make mkdir mkfs mount ncat netcat node npm npx openssl passwd perl pip pip3
	pkill pnpm podman poetry printenv psql pytest python python3 reboot rm rmdir rsync ruby scp sftp shred shutdown socat ssh sudo
	systemctl telnet terraform touch truncate wget xargs yarn`

// programSlip returns the program of which a word is a sure slip: another case,
// two letters swapped, or one doubled or, in a long name, dropped. Anything less
// could be another program.
func programSlip(word string) string {
	if oneOf(word, programs) {
		return ""
	}
	for name := range strings.FieldsSeq(programs) {
		if strings.ToLower(word) == name {
			return name
		}
		for i := 1; i < len(name) && len(name) >= 4; i++ {
			swapped, doubled, dropped := name[:i-1]+name[i:i+1]+name[i-1:i]+name[i+1:], name[:i+1]+name[i:], name[:i-1]+name[i:]
			if word == swapped || word == doubled && i+1 < len(name) || word == dropped && len(name) >= 6 && i > 1 {
				return name
			}
		}
	}
	return ""
}
