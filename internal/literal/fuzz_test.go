package literal

import (
	"cmp"
	"strconv"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/redhanded-project/redhanded/internal/expect"
)

func wordsOf(source string) []*syntax.Word {
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	call, _ := file.Stmts[0].Cmd.(*syntax.CallExpr)
	return cmp.Or(call, &syntax.CallExpr{}).Args
}

func TestEscapesByNumber(t *testing.T) {
	expect.Equal(t, "the text", Unescape(`\57e\164c\x9 \ue9 \U72m \U0001F600 \x \8 \777`), "/etc\t é rm 😀 \\x \\8 \\777")
}

func TestTheShellKeepsAnEscapedLineBreak(t *testing.T) {
	expect.Equal(t, "the word", new(Shell).Word(wordsOf("echo $'a\\\nb'")[1]), "a\\\nb")
}

// A text that is quoted reads as itself, and a word that the text alone decides reads as the parser's own package has it.
func FuzzWords(f *testing.F) {
	f.Add(`a\ b"c\"\$\d"'e\' $'\x41\101\u00e9\n\'\\' $x "${y:-z}"` + "a\\\nb \x01\xff")
	f.Fuzz(func(t *testing.T, text string) {
		quoted := strconv.Quote(text)
		expect.Equal(t, "a quoted string", Unescape(quoted[1:len(quoted)-1]), text)
		shell := &Shell{Unknown: "\x00"}
		if quoted, err := syntax.Quote(text, syntax.LangBash); err == nil {
			expect.Equal(t, quoted, shell.Word(wordsOf("echo " + quoted)[1]), text)
		}
		for _, word := range wordsOf("echo " + text) {
			got := shell.Word(word)
			if strings.ContainsAny(got, "\x00~{") || strings.Contains(strings.ReplaceAll(text, "\x00", ""), "$'") {
				continue
			}
			if want, err := expand.Fields(nil, word); err == nil {
				expect.Equal(t, "a word", got, strings.Join(want, " "))
			}
		}
	})
}
