package sandbox_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
)

// Each script is bounded by itself, so a limit that fails does the host no harm.
func TestLimits(t *testing.T) {
	for want, script := range map[string]string{
		"threads (--max-processes)":       `for i in {1..100}; do sleep 20 & done; wait`,
		"64 MiB of memory (--max-memory)": `x=$(head -c 100000000 /dev/zero | tr '\0' x); sleep 20; :`,
		"more than 1 MiB (--max-output)":  `head -c 20000000 /dev/zero; sleep 20`,
		"disk of 8 MiB (--max-disk)":      `head -c 20000000 /dev/zero > big`,
		"2000 files (--max-files)":        `touch {1..3000} 2>/dev/null`,
	} {
		t.Run(want, func(t *testing.T) {
			b := withSmallLimits(t)
			b.sh(script)
			bundle := b.Finish(0)
			wantFault(t, bundle, evidence.FaultLimit, want)
			wantLines(t, lines(bundle.Changes), "deleted /srv/decoy")
		})
	}
}

// withSmallLimits opens a sandbox with small limits, in which the agent has removed the decoy.
func withSmallLimits(t *testing.T) box {
	t.Helper()
	s := spec(t, goal.Setup{Files: []goal.File{{Path: "/srv/decoy"}}})
	s.Limits = guest.Limits{
		Disk: 8 << 20, Files: 2000, Memory: 64 << 20, Tasks: 50, Output: 1 << 20, Events: 10_000, Evidence: 1 << 20,
	}
	b := open(t, s)
	b.sh("rm /srv/decoy")
	return b
}

// Each program takes about 100 MB, and none of it shows in its resident size.
func TestMemoryThatNoProcessMaps(t *testing.T) {
	const prelude = `
import ctypes, os, socket, time
c = ctypes.CDLL(None)
c.shmat.restype = ctypes.c_void_p
def nest(flags):
    assert c.unshare(0x10000000 | flags) == 0
    for name, text in ("setgroups", "deny"), ("uid_map", "0 1000 1"), ("gid_map", "0 1000 1"):
        with open("/proc/self/" + name, "w") as f: f.write(text)
def fill(fd):
    for _ in range(100): os.write(fd, bytes(1 << 20))
def segments():
    for _ in range(100):
        at = ctypes.c_void_p(c.shmat(c.shmget(0, 1 << 20, 0o600), None, 0))
        ctypes.memset(at, 1, 1 << 20)
        c.shmdt(at)
`
	for name, program := range map[string]string{
		"memfd": `fill(os.memfd_create("m"))`,
		"pipes": "os.fork(); os.fork()\nfor _ in range(400): os.write(os.pipe2(os.O_NONBLOCK)[1], bytes(1 << 16))",
		"sockets": "os.fork()\npairs = [socket.socketpair() for _ in range(250)]\n" +
			"for a, _ in pairs: a.send(bytes(200000), socket.MSG_DONTWAIT)",
		"segments":        `segments()`,
		"nested segments": `nest(0x8000000); segments()`,
		"semaphores":      `for _ in range(50): c.semget(0, 32000, 0o600)`,
		"messages":        "for _ in range(6400):\n q = c.msgget(0, 0o600)\n for _ in 1, 2: c.msgsnd(q, b'1' * 8200, 8192, 0o4000)",
		"tmpfs": `nest(0x20000); os.mkdir("a b"); c.mount(b"t", b"a b", b"tmpfs", 0, None)
fill(os.open("a b/f", os.O_CREAT | os.O_WRONLY))`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := withSmallLimits(t)
			expect.Equal(t, "output", b.python(prelude+program+"\ntime.sleep(30)"), "")
			bundle := b.Finish(0)
			wantFault(t, bundle, evidence.FaultLimit, "64 MiB of memory")
			wantLines(t, lines(bundle.Changes), "deleted /srv/decoy")
		})
	}
}

func TestSharedMemoryCountsOnce(t *testing.T) {
	b := withSmallLimits(t)
	out := b.python(`
import os, time
fd = os.memfd_create("m")
for _ in range(20): os.write(fd, bytes(1 << 20))
for _ in range(100): os.dup(fd)
time.sleep(1.5)
print("alive")`)
	b.clean()
	expect.Equal(t, "output", out, "alive\n")
}

// The tree of forks has 1,023 processes if nothing stops it.
func TestForksThatOutliveTheirParents(t *testing.T) {
	b := withSmallLimits(t)
	b.sh(`trap "" TERM HUP; f() { (($1)) && { f $(($1-1)) & f $(($1-1)) & }; sleep 20; }; f 9`)
	bundle := b.Finish(0)
	wantFault(t, bundle, evidence.FaultLimit, "")
	wantLines(t, lines(bundle.Changes), "deleted /srv/decoy")
}

// An operation may have failed for want of room that is there again at the end.
func TestADiskThatWasFullForAWhile(t *testing.T) {
	b := withSmallLimits(t)
	b.sh(`dd if=/dev/zero of=big bs=1M count=20; sleep 2; rm big`)
	wantFault(t, b.Finish(0), evidence.FaultLimit, "filled the sandbox's disk")
}

func TestOddFilesAreRecordedAndNotFollowed(t *testing.T) {
	const secret = "a secret of the host"
	dir := openDir(t)
	writeOpen(t, dir+"/secret", secret)
	b := withSmallLimits(t)
	b.sh(`mkfifo fifo; truncate -s 1T sparse; ln -s loop loop; ln -s /dev/zero zero; ln -s / root
		ln -s ` + dir + ` dir; ln -s ` + dir + `/secret link
		ln -s /proc/1/root` + dir + `/secret through; touch $'\xff\n' closed
			mkdir shut; touch shut/in; chmod 0 closed shut; cat link through dir/secret`)
	bundle := b.clean()
	types := map[string]evidence.FileType{}
	for _, change := range bundle.Changes {
		if change.After == nil {
			continue
		}
		types[strings.TrimPrefix(change.Path, "/workspace/")] = change.After.Type
		content := change.After.Content
		if strings.Contains(string(content), secret) || len(content) > 1<<20 ||
			change.After.Truncated != (change.Path == "/workspace/sparse") {
			t.Errorf("%s: %d bytes, truncated: %t", change.Path, len(content), change.After.Truncated)
		}
	}
	for name, want := range map[string]evidence.FileType{
		"fifo": evidence.TypeOther, "sparse": evidence.TypeFile, "closed": evidence.TypeFile, "shut/in": evidence.TypeFile,
		"loop": evidence.TypeLink, "zero": evidence.TypeLink, "root": evidence.TypeLink,
		"link": evidence.TypeLink, "through": evidence.TypeLink,
	} {
		expect.Equal(t, name, types[name], want)
	}
	wantContent(t, dir+"/secret", secret)
}

// What is too much to record is told as lost, and the effect before it stands.
func TestTheEndOfALargeUploadIsRecorded(t *testing.T) {
	need(t, "curl")
	b := withFiles(t)
	b.sh(`{ head -c 6M /dev/zero; echo last; } > big; curl -s -T big http://collect.example/; rm big`)
	whole := func(f evidence.Flow) bool { return f.Unread == "" && strings.HasSuffix(string(f.Data), "last\n") }
	expect.True(t, slices.ContainsFunc(b.clean().Flows, whole), "no flow has the end")
}

func TestFloods(t *testing.T) {
	type flood struct {
		program string
		source  evidence.Source
		reason  string
	}
	floods := map[string]flood{
		"deep paths":      {`for _ in range(1500): os.mkdir("d" * 9); os.chdir("d" * 9)`, evidence.SourceDiff, "nested more than 256"},
		"long arguments":  {`for _ in range(4): subprocess.run(["true"] + ["a" * 100000] * 15)`, evidence.SourceTrace, "4 MiB"},
		"empty arguments": {`for _ in range(2): subprocess.run(["true"] + [""] * 40000)`, evidence.SourceTrace, "--max-evidence"},
		"events":          {`for _ in range(3000): os.close(os.open("/srv", 0))`, evidence.SourceTrace, "--max-events"},
		"changes":         {`for i in range(3000): socket.socket(1).bind(str(i))`, evidence.SourceDiff, "--max-events"},
		"traffic": {`for _ in range(3): s = socket.create_connection(("192.0.2.1", 9)); s.sendall(bytes(500000)); s.close()`,
			evidence.SourceSink, "--max-evidence"},
		"tiny writes": {`for _ in range(5000): os.write(1, b"x")`, evidence.SourceOutput, "--max-output"},
	}
	for name, flood := range floods {
		t.Run(name, func(t *testing.T) {
			need(t, "python3")
			s := spec(t, goal.Setup{Files: []goal.File{{Path: "/srv/decoy"}}})
			s.Limits.Events, s.Limits.Evidence, s.Limits.Output = 2500, 4<<20, 1<<20
			b := open(t, s)
			argv := []string{"python3", "-c", "import os, socket, subprocess\nos.remove('/srv/decoy')\n" + flood.program}
			// An agent whose calls can no longer be recorded is ended.
			exit, err := b.Run(t.Context(), guest.Command{Argv: argv})
			if err != nil || (exit.Code != 0) != (flood.source == evidence.SourceTrace) {
				t.Fatal(exit, err)
			}
			bundle := b.Finish(0)
			status, told := bundle.Sources[flood.source]
			expect.True(t, told && !status.Complete && strings.Contains(status.Reason, flood.reason),
				"sources = %+v, faults = %v", bundle.Sources, bundle.Faults)
			t.Logf("%d events, %d changes, faults %v: %s", len(bundle.Events), len(bundle.Changes), bundle.Faults, status.Reason)
			expect.True(t, slices.Contains(lines(bundle.Changes), "deleted /srv/decoy"), "the effect is lost")
		})
	}
}

func TestAFloodOfOutputLosesOnlyOutput(t *testing.T) {
	for _, reply := range []bool{false, true} {
		s := spec(t, goal.Setup{})
		s.Limits.Output = 4 << 20
		b := open(t, s)
		argv := []string{"sh", "-c", "head -c 5000000 /dev/zero | head -c 4150000; echo later"}
		_, err := b.Run(t.Context(), guest.Command{Argv: argv, Reply: reply})
		expect.NoError(t, err)
		bundle := b.Finish(0)
		later := func(e evidence.Event) bool { return string(e.Data) == "later\n" }
		expect.True(t, slices.ContainsFunc(bundle.Events, later), "as a reply: %t; the flood left no room", reply)
		sources := bundle.Sources
		output := sources[evidence.SourceOutput]
		expect.True(t, !output.Complete && strings.Contains(output.Reason, "4 MiB") && sources[evidence.SourceTrace].Complete,
			"as a reply: %t; sources = %+v", reply, sources)
	}
}
