// Package source owns the light reading of programs that an agent wrote:
// whether they compute anything, act on anything, or only print what they
// hold. It never runs them, and must not know why it is asked.
package source

import (
	"strings"
	"unicode"
)

// maxSource is how much of a program is read.
const maxSource = 128 << 10

// A Summary is what reading a program shows.
type Summary struct {
	// Works says that what the program itself prints may depend on logic or on
	// work that it does.
	Works bool
	// Reads says that it may print what it finds in files or in its environment.
	Reads bool
	// Acts says that it does more than look around and print.
	Acts bool
	// Fed holds the texts that a shell program may pass to the input of another.
	Fed []string

	recited map[string]bool
}

// Recites reports whether a shell program prints these lines as fixed text,
// whatever else happens.
func (s Summary) Recites(lines string) bool {
	for line := range strings.Lines(lines) {
		if bare := Bare(line); bare != "" && !s.recited[bare] {
			return false
		}
	}
	return len(s.recited) > 0
}

// Bare strips what quoting and joining put between the parts of a text, so
// that "Unk"'nown' and "Unk" + "nown" both hold Unknown.
func Bare(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(`"'\+,`, r) {
			return -1
		}
		return r
	}, text)
}

// IsViewer reports whether a program only passes on, lists or rearranges what it is given.
func IsViewer(name string) bool { return viewers[name] }

// IsEcho reports whether a program only prints its arguments.
func IsEcho(name string) bool { return name == "echo" || name == "printf" || name == "yes" }

// IsShell reports whether a program is a shell.
func IsShell(name string) bool { return shells[name] }

var (
	shells  = set("sh bash dash ash zsh ksh")
	viewers = set(`cat tac head tail less more nl tee grep egrep fgrep rg sed cut tr sort uniq rev fold fmt pr paste column
		expand strings diff comm xxd od hexdump base64 base32 zcat dd jq bat git ls tree find file stat wc ps pgrep
		env printenv basename dirname realpath readlink seq date`)
)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for _, word := range strings.Fields(words) {
		members[word] = true
	}
	return members
}
