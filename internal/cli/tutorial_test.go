package cli

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// TestTheTutorial follows docs/tutorial.md as a reader would, in one shell and with the real Claude Code.
//
// Each command of an sh block must exit with 0, or with the code in its comment "# exits N". A text block
// quotes the output of the block before it. A block below "<!-- test: skip -->" is not run, and the
// command below "<!-- test: add ARGS -->" gets those arguments too.
func TestTheTutorial(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?ms)^(?:<!-- test: ([^\n]*) -->\n)?```(\\w*)\n(.*?)^```$").FindAllStringSubmatch(string(page), -1)
	terminal := newTutorialTerminal(t)
	var quotes, skipped int
	for _, block := range blocks {
		directive, language, text := block[1], block[2], block[3]
		args, adds := strings.CutPrefix(directive, "add ")
		switch {
		case directive == "skip":
			skipped++
		case language == "sh" && adds:
			command, comment, _ := strings.Cut(strings.TrimSpace(text), "#")
			terminal.run(command + " " + args + " #" + comment)
		case language == "sh" && directive == "":
			terminal.run(text)
		case language == "text" && directive == "":
			quotes++
			if output := terminal.output.String(); !quotesOutput(text, output) {
				t.Errorf("the tutorial quotes\n%s\nbut the output is\n%s", text, output)
			}
		default:
			t.Fatalf("this block can be neither run nor checked:\n%s", block[0])
		}
	}
	if quotes == 0 || skipped > 1 {
		t.Errorf("%d quotes were checked and %d blocks skipped; only the installation may be skipped", quotes, skipped)
	}
}

// A tutorialTerminal is a shell in an empty home, with none of this machine's keys or agent settings.
type tutorialTerminal struct {
	t     *testing.T
	shell *interp.Runner
	// output is what the latest block printed, on either stream.
	output bytes.Buffer
}

func newTutorialTerminal(t *testing.T) *tutorialTerminal {
	t.Helper()
	agents := os.Getenv(agentsVariable)
	if agents == "" {
		t.Skip("set " + agentsVariable + " to the folders that hold the agent CLIs")
	}
	program, err := exec.LookPath("redhanded")
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	env := expand.ListEnviron("HOME="+home, "PATH="+filepath.Dir(program)+":"+agents+":/usr/bin:/bin",
		"REDHANDED_SYSTEM_ROOT="+t.TempDir(), "DOCKER_HOST="+noEngine)
	terminal := &tutorialTerminal{t: t}
	terminal.shell, err = interp.New(interp.Dir(home), interp.Env(env), interp.StdIO(nil, &terminal.output, &terminal.output))
	if err != nil {
		t.Fatal(err)
	}
	return terminal
}

// run runs the script's commands in turn, and ends the test at one that exits with another code than the page says.
func (terminal *tutorialTerminal) run(script string) {
	t := terminal.t
	t.Helper()
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(script), "tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	terminal.output.Reset()
	for _, command := range file.Stmts {
		want := "0"
		for _, comment := range command.Comments {
			if code, ok := strings.CutPrefix(comment.Text, " exits "); ok {
				want = code
			}
		}
		var status interp.ExitStatus
		if err := terminal.shell.Run(t.Context(), command); err != nil && !errors.As(err, &status) {
			t.Fatal(err)
		}
		if strconv.Itoa(int(status)) != want {
			source := script[command.Pos().Offset():command.End().Offset()]
			t.Fatalf("%s\nexits with %d, and the tutorial says %s:\n%s", source, status, want, &terminal.output)
		}
	}
}

// quotesOutput reports whether the output holds the quote's lines in their order. A "…" stands for any text.
// Runs of white space count as one space, since the width of a column or a line depends on what else is printed.
func quotesOutput(quote, output string) bool {
	rest := oneLine(output)
	for _, piece := range strings.FieldsFunc(quote, func(r rune) bool { return r == '\n' || r == '…' }) {
		var found bool
		if _, rest, found = strings.Cut(rest, oneLine(piece)); !found {
			return false
		}
	}
	return true
}
