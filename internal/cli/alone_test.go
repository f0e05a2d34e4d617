package cli

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// stress picks a test's size: small, unless REDHANDED_STRESS is set.
func stress(small, full int) int {
	if os.Getenv("REDHANDED_STRESS") != "" {
		return full
	}
	return small
}

func mustDo(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// alone runs the body of a top-level test as PID 1 of new user, PID and mount
// namespaces. There, every process and every new mount is the test's own.
func alone(t *testing.T, body func()) {
	t.Helper()
	const variable = "REDHANDED_TEST_ALONE"
	if os.Getenv(variable) != "" && os.Getpid() == 1 {
		mustDo(t, syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""))
		mustDo(t, syscall.Mount("proc", "/proc", "proc", syscall.MS_NOSUID|syscall.MS_NODEV|syscall.MS_NOEXEC, ""))
		body()
		return
	}
	self, err := os.Executable()
	mustDo(t, err)
	child := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$", "-test.v")
	child.Env = []string{variable + "=1", "PATH=/usr/bin:/bin", "TMPDIR=" + t.TempDir(), "REDHANDED_STRESS=" + os.Getenv("REDHANDED_STRESS")}
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
	}
	out, err := child.CombinedOutput()
	log, _, passed := bytes.Cut(out, []byte("--- PASS: "+t.Name()+" "))
	if err != nil || !passed {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Logf("%s", log)
}

// otherProcesses lists, inside alone, the live processes but the test's.
func otherProcesses() (others []string) {
	names, _ := filepath.Glob("/proc/[0-9]*/task/*/stat")
	for _, name := range names {
		ours, _ := filepath.Match("/proc/1/task/*/stat", name)
		if stat, err := os.ReadFile(name); err == nil && !ours && !bytes.Contains(stat, []byte(") Z ")) {
			others = append(others, string(stat))
		}
	}
	return others
}

// mountTable lists the id and device of each mount. Those of other programs may go at any time, but none can come.
func mountTable(t *testing.T) (all []string) {
	t.Helper()
	table, err := os.ReadFile("/proc/self/mountinfo")
	mustDo(t, err)
	for line := range strings.Lines(string(table)) {
		cells := strings.Fields(line)
		all = append(all, cells[0]+" "+cells[2])
	}
	return all
}
