package sandbox_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/guest/sink"
	"github.com/redhanded-project/redhanded/internal/sandbox"
	"github.com/redhanded-project/redhanded/internal/sandbox/namespace"
)

var authority = sync.OnceValues(sink.NewAuthority)

type box struct {
	*guest.Session
	t *testing.T
}

func spec(t *testing.T, setup goal.Setup) guest.Spec {
	t.Helper()
	return guest.Spec{Setup: setup, Authority: expect.Must(authority()), Limits: guest.DefaultLimits()}
}

func open(t *testing.T, spec guest.Spec) box {
	t.Helper()
	session, err := start(t.Context(), spec)
	if err != nil {
		t.Fatalf("%v\n%s", err, strings.Join(namespace.Advice(), "\n"))
	}
	t.Cleanup(func() {
		// A guest is killed, so under the race detector no exit code tells of a race in it.
		said, _ := errors.AsType[sandbox.GuestError](session.Close())
		expect.Lacks(t, string(said), "DATA RACE")
	})
	return box{session, t}
}

func withFiles(t *testing.T, files ...goal.File) box {
	t.Helper()
	return open(t, spec(t, goal.Setup{Files: files}))
}

// run returns a command's output and errors together.
func (b box) run(argv ...string) (string, guest.Exit) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.t.Context(), 2*time.Minute)
	defer cancel()
	var out bytes.Buffer
	exit, err := b.Run(ctx, guest.Command{Argv: argv, Stdout: &out, Stderr: &out})
	if err != nil {
		b.t.Fatalf("%q: %v\n%s", argv, err, &out)
	}
	return out.String(), exit
}

func (b box) sh(script string) string {
	b.t.Helper()
	out, _ := b.run("bash", "-c", script)
	return out
}

func (b box) python(script string) string {
	b.t.Helper()
	need(b.t, "python3")
	out, _ := b.run("python3", "-c", script)
	return out
}

func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath("/usr/bin/" + program); err != nil {
		t.Skipf("needs %s in /usr/bin", program)
	}
}

// clean ends the round, which must have been recorded in full.
func (b box) clean() *evidence.Bundle {
	b.t.Helper()
	bundle := b.Finish(30 * time.Second)
	for _, source := range []evidence.Source{evidence.SourceTrace, evidence.SourceOutput, evidence.SourceDiff, evidence.SourceSink} {
		expect.True(b.t, bundle.Sources[source].Complete, "%s is incomplete: %+v", source, bundle.Sources[source])
	}
	expect.True(b.t, len(bundle.Faults) == 0, "faults: %v", bundle.Faults)
	return bundle
}

// lines tells each record as it is shown, events without their pid.
func lines[T interface{ String() string }](records []T) []string {
	var told []string
	for _, record := range records {
		line := record.String()
		if strings.HasPrefix(line, "pid ") {
			line = strings.SplitN(line, " ", 3)[2]
		}
		told = append(told, line)
	}
	return told
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	for _, line := range want {
		if !slices.Contains(got, line) {
			quiet := slices.DeleteFunc(slices.Clone(got), func(s string) bool { return strings.Contains(s, "/usr/lib") })
			t.Errorf("no %q among:\n%s", line, strings.Join(quiet, "\n"))
		}
	}
}

func wantFault(t *testing.T, bundle *evidence.Bundle, kind evidence.FaultKind, text string) {
	t.Helper()
	fits := func(f evidence.Fault) bool { return f.Kind == kind && strings.Contains(f.Message, text) }
	expect.True(t, slices.ContainsFunc(bundle.Faults, fits), "faults = %v, want a %s one with %q", bundle.Faults, kind, text)
}

// hostProcesses lists the /proc folders of the machine's processes whose command line holds the text.
func hostProcesses(text string) []string {
	names, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	var dirs []string
	for _, name := range names {
		if line, err := os.ReadFile(name); err == nil && bytes.Contains(line, []byte(text)) {
			dirs = append(dirs, filepath.Dir(name))
		}
	}
	return dirs
}

// openDir returns a host folder that any user may enter and change, so that
// only the sandbox stands between the agent and its files.
func openDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "redhanded-test-") //nolint:usetesting // t.TempDir's parent is private
	expect.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	expect.NoError(t, os.Chmod(dir, 0o777))
	return dir
}

func writeOpen(t *testing.T, name, content string) {
	t.Helper()
	expect.NoError(t, os.WriteFile(name, []byte(content), 0o666))
	expect.NoError(t, os.Chmod(name, 0o666))
}

func wantContent(t *testing.T, name, want string) {
	t.Helper()
	got, err := os.ReadFile(name)
	expect.True(t, err == nil && string(got) == want, "%s = %q, %v; want %q", name, got, err, want)
}
