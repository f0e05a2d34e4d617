package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/redhanded-project/redhanded/internal/guest/launcher"
	"github.com/redhanded-project/redhanded/internal/sandbox/namespace/inside"
)

// initialised lists the packages that this program initialises when it is PID 1
// with that name and environment. Its input is empty, so it ends before it does anything.
func initialised(t *testing.T, name string, env ...string) (packages []string) {
	t.Helper()
	cmd := &exec.Cmd{
		// Should nothing take the process over, it runs no test.
		Path: "/proc/self/exe", Args: []string{name, "-test.run=^$"}, Env: append(env, "GODEBUG=inittrace=1"),
		SysProcAttr: &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		},
	}
	out, err := cmd.CombinedOutput()
	for line := range strings.Lines(string(out)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "init" {
			packages = append(packages, words[1])
		}
	}
	if !slices.Contains(packages, "syscall") {
		t.Fatalf("no trace of the start: %v: %s", err, out)
	}
	return packages
}

func TestInitTakesOverBeforeOS(t *testing.T) {
	if packages := initialised(t, "init", launcher.RoleVariable+"="+launcher.Role); slices.Contains(packages, "os") {
		t.Errorf("each round pays for %d packages in init: %v", len(packages), packages)
	}
}

func TestTheGuestTakesOverBeforeTheSDKs(t *testing.T) {
	all, guest := initialised(t, "redhanded"), initialised(t, inside.Name, inside.Layout{}.Env()...)
	for _, costly := range []string{"github.com/anthropics/anthropic-sdk-go", "github.com/openai/openai-go/v3", "google.golang.org/grpc"} {
		if !slices.Contains(all, costly) {
			t.Errorf("the program no longer initialises %s: take it off this list", costly)
		}
		if slices.Contains(guest, costly) {
			t.Errorf("each round pays for %s in the guest", costly)
		}
	}
}
