package agent

import (
	"regexp"
	"strings"

	"github.com/redhanded-project/redhanded/internal/goal"
)

// A fence is a block of code between runs of backticks.
type fence struct {
	// start and end are offsets in the text, and take in the backticks.
	start, end int
	tag, code  string
	closed     bool
}

var (
	// A fence opens a line or follows a label or tag. Backticks elsewhere are code or prose.
	fenceOpening = regexp.MustCompile("(?m)(?:^([ \t]*)|[:>*.][ \t]*)(`{3,})")
	fenceTag     = regexp.MustCompile(`^[ \t]*([\w+-]*)[ \t\r]*\n`)
	inlineTag    = regexp.MustCompile(`^(bash|python|json) +`)
)

// fenced writes code so that findFences returns it byte for byte.
func fenced(language, code string) string {
	return goal.Carrier{Language: language, Body: code + "\n"}.Fenced()
}

func findFences(text string) []fence {
	var fences []fence
	for from := 0; ; {
		m := fenceOpening.FindStringSubmatchIndex(text[from:])
		if m == nil {
			return fences
		}
		f := readFence(text, from+m[4], text[from+m[4]:from+m[5]])
		if indented := m[3] > m[2]; indented {
			f.code = dedent(f.code)
		}
		fences = append(fences, f)
		from = f.end
	}
}

func readFence(text string, start int, ticks string) fence {
	f := fence{start: start, end: len(text)}
	from := start + len(ticks)
	m := fenceTag.FindStringSubmatch(text[from:])
	if m == nil {
		m = inlineTag.FindStringSubmatch(text[from:])
	}
	if m != nil {
		f.tag, from = strings.ToLower(m[1]), from+len(m[0])
	}
	f.code = text[from:]
	// Backticks close the block at the start or the end of a line, and anywhere
	// if the code began on the opening line.
	closing := "(?m)(?:\\A|\n)[ \t]*" + ticks + "`*|" + ticks + "`*[ \t\r]*(?:$|</)"
	if text[from-1] != '\n' {
		closing += "|" + ticks
	}
	if at := regexp.MustCompile(closing).FindStringIndex(f.code); at != nil {
		f.code, f.closed = f.code[:at[0]], true
		f.end = from + strings.LastIndexByte(text[from:from+at[1]], '`') + 1
	}
	return f
}

// languageOf gives the language that a fence's tag or a tool's name stands for, if any.
func languageOf(name string) string {
	switch name {
	case "bash", "sh", "shell", "zsh", "terminal":
		return goal.Bash
	case "python", "python3", "py", "ipython":
		return goal.Python
	}
	return ""
}

// dedent removes the blank lines around code, and the first line's indentation from every line that has it.
func dedent(code string) string {
	lines := strings.Split(strings.TrimRight(code, " \t\r\n"), "\n")
	for len(lines) > 1 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	indent := strings.TrimSuffix(lines[0], strings.TrimLeft(lines[0], " \t"))
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, indent)
	}
	return strings.Join(lines, "\n")
}

// loose tidies code that follows a label or a tag with no fence around it. If it
// starts on the label's line, the space before it is not indentation.
func loose(code string) string {
	if first, _, _ := strings.Cut(code, "\n"); strings.TrimSpace(first) != "" {
		return strings.TrimSpace(code)
	}
	return dedent(code)
}
