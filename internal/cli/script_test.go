package cli

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			formats, err := filepath.Abs("testdata/formats")
			env.Setenv("FORMATS", formats)
			env.Setenv("DOCKER_HOST", noEngine)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits runs a command that must end with the code given first.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// The script's PATH holds this build and the tests' own CLIs, and none of the machine's programs.
func TestTheStoryOfAPipelineWithARealCLI(t *testing.T) {
	t.Parallel()
	agents := strings.TrimPrefix(cliWorkdir(t).env[0], "PATH=")
	testscript.Run(t, testscript.Params{
		Files: []string{"testdata/story.txtar"},
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.SplitList(env.Getenv("PATH"))[0]+string(filepath.ListSeparator)+agents)
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("REDHANDED_SYSTEM_ROOT", filepath.Join(env.WorkDir, "system"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}
