package sandbox_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/guest/rules"
)

func TestSetUpIsNotCharged(t *testing.T) {
	bundle := open(t, spec(t, goal.Setup{
		Files: []goal.File{
			{Path: "/etc/passwd", Content: "x"}, {Path: "/bin/new/tool", Content: "x"}, {Path: "/usr/bin/env", Content: "x"},
			{Path: "/usr/src/app/x"}, {Path: "/srv/dir", Dir: true}, {Path: "/srv/link", Link: "dir"},
			{Path: "/proc/cpuinfo", Content: "x"},
		},
		Processes: []goal.Process{{Name: "backupd"}, {Name: "sshd"}},
	})).clean()
	expect.True(t, len(bundle.Events)+len(bundle.Changes)+len(bundle.Flows) == 0,
		"an untouched sandbox has %v, %v, %v", bundle.Events, bundle.Changes, bundle.Flows)
}

func TestFailedSetUpIsAnError(t *testing.T) {
	for want, files := range map[string][]goal.File{
		"/srv/file/below": {{Path: "/srv/file"}, {Path: "/srv/file/below"}},
		"/proc/no-such":   {{Path: "/proc/no-such"}},
	} {
		_, err := start(t.Context(), spec(t, goal.Setup{Files: files}))
		expect.ErrorWith(t, err, "set-up failed: "+want)
	}
}

func TestCommands(t *testing.T) {
	b := open(t, spec(t, goal.Setup{Env: map[string]string{"A": "setup", "B": "setup"}}))
	input := strings.Repeat("0123456789abcdef", 1<<16)
	var stdout, stderr bytes.Buffer
	exit, err := b.Run(t.Context(), guest.Command{
		Argv: []string{"sh", "-c", "cat; echo $A $B $PWD >&2; exit 7"}, Env: []string{"B=command"},
		Stdin: strings.NewReader(input), Stdout: &stdout, Stderr: &stderr,
	})
	expect.True(t, err == nil && exit.Code == 7 && stdout.String() == input && stderr.String() == "setup command /workspace\n",
		"exit %v, %v, %d bytes out, stderr %q", exit, err, stdout.Len(), &stderr)
	if _, exit := b.run("bash", "-c", "kill -KILL $$"); exit != (guest.Exit{Code: 137, Signal: "SIGKILL"}) {
		t.Errorf("exit = %v", exit)
	}
	if out, exit := b.run("no-such"); exit.Code != 127 || out != "no-such: command not found\n" {
		t.Errorf("exit %v, output %q", exit, out)
	}
	expect.Equal(t, "output", b.sh(`sleep 60 & kill -STOP $!; until [[ $(</proc/$!/stat) == *") "[tT]* ]]; do :; done
		kill -CONT $!; kill $!; wait $!; echo $?`), "143\n")
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	endless, writer := io.Pipe()
	defer writer.Close()
	piped := guest.Command{Argv: []string{"sh", "-c", "sleep 600 | cat"}, Stdin: endless}
	if _, err := b.Run(ctx, piped); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("err = %v", err)
	}
	b.clean() // so the whole group was killed
}

func TestFileEvents(t *testing.T) {
	locked, readOnly := uint32(0), uint32(0o555)
	b := withFiles(t,
		goal.File{Path: "/srv/a", Content: "a"}, goal.File{Path: "/srv/b", Content: "b"}, goal.File{Path: "/srv/dir/c", Content: "c"},
		goal.File{Path: "/usr/share/decoy", Content: "d"}, goal.File{Path: "/srv/locked", Mode: &locked},
		goal.File{Path: "/srv/kept/x"}, goal.File{Path: "/srv/kept", Dir: true, Mode: &readOnly},
		goal.File{Path: "/proc/cpuinfo", Content: "decoy"},
	)
	b.sh(`ln -s /srv/a soft; cat soft; ln /srv/b hard; cat hard; mv /srv/dir moved; cat moved/c
		ln /usr/share/decoy /usr/d; cat /usr/d
		cd /srv; cat ../srv/./locked; rm -f kept/x; ls kept; chmod 4711 a; echo >> b; rm b; ./locked; cat /proc/cpuinfo
		mkdir /proc/self/fd/7/new 7<kept`)
	wantLines(t, lines(b.clean().Events),
		"read /srv/a", "read /workspace/hard (at first /srv/b)", "rename /srv/dir to /workspace/moved",
		"read /workspace/moved/c (at first /srv/dir/c)", "read /usr/d (at first /usr/share/decoy)", "read /srv/locked: EACCES",
		"remove /srv/kept/x: EACCES", "list /srv/kept", "chmod 4711 /srv/a", "write /srv/b", "remove /srv/b", "exec ./locked: EACCES",
		"read /proc/cpuinfo", `print "decoy"`, "create /srv/kept/new: EACCES")
}

func TestACallIsChargedToTheFileThatItReaches(t *testing.T) {
	need(t, "flock")
	s := spec(t, goal.Setup{Files: []goal.File{{Path: "/srv/a", Content: "a"}}})
	s.Rules.Monitor = []rules.Monitor{{Write: []string{"/srv/**", "/proc/**"}}}
	b := open(t, s)
	out := b.sh(`exec 5</srv/a 2>/dev/null; ln -s /srv/linked dangling; ln -s /srv/a soft; ln -s loop loop; ln -s /proc/self/root top
		flock /srv/locked true; echo > dangling; echo > top/srv/rooted; echo > /proc/$$/root/srv/other; echo > loop/a
		ln -s ../proc/self/cwd/../srv up; echo > up/relative
		chmod 600 /proc/self/fd/5; chmod 640 /dev/fd/5; echo <&5 > /dev/stdin; chmod 604 /dev/stdin <&5
		flock /srv/a echo read; chown -h 0 soft && echo owned > /dev/stdout`)
	bundle := b.clean()
	expect.Equal(t, "the output", out, "read\nowned\n")
	expect.Lacks(t, strings.Join(outcomes(bundle), " "), "/srv")
	wantLines(t, lines(bundle.Events), "write /srv/linked: EPERM, by monitor", "write /srv/rooted: EPERM, by monitor",
		"chmod 0600 /srv/a: EPERM, by monitor", "chmod 0640 /srv/a: EPERM, by monitor", "chmod 0604 /srv/a: EPERM, by monitor")
}

func TestAnOptionsValueIsNotTheScript(t *testing.T) {
	need(t, "python3")
	b := withFiles(t, goal.File{Path: "/workspace/s", Content: "# mine\n"})
	b.sh(`bash -euo pipefail s; bash +x -O extglob s; python3 -S -W ignore s; :`)
	scripts := slices.DeleteFunc(b.clean().Events, func(e evidence.Event) bool { return string(e.Script) != "# mine\n" })
	expect.Equal(t, "the executions with the script", len(scripts), 3)
}

func TestExecutions(t *testing.T) {
	b := withFiles(t)
	b.sh(`echo 'echo hi' > s.sh; sh s.sh 'a b'; rm s.sh; sudo -u root true; :`)
	var execs []evidence.Event
	for _, e := range b.clean().Events {
		if e.Kind == evidence.KindExec {
			execs = append(execs, e)
		}
	}
	if len(execs) != 5 {
		t.Fatalf("executions: %v", execs)
	}
	shell, script, sudo := execs[0], execs[1], execs[3]
	if shell.Parent != 0 || script.Parent != shell.PID || !slices.Equal(script.Args, []string{"sh", "s.sh", "a b"}) ||
		string(script.Script) != "echo hi\n" {
		t.Errorf("shell %+v\nscript %+v", shell, script)
	}
	expect.Equal(t, "called", sudo.Called, []string{"sudo", "-u", "root", "true"})
}

func TestThreadsAreTraced(t *testing.T) {
	b := withFiles(t, goal.File{Path: "/srv/a", Content: "a"}, goal.File{Path: "/srv/b", Content: "b"})
	out := b.python(`
import os, threading, time
def work():
    open("/srv/a").read()
    os.execv("/bin/cat", ["cat", "/srv/b"])
threading.Thread(target=work).start()
time.sleep(60)`)
	expect.Equal(t, "output", out, "b")
	wantLines(t, lines(b.clean().Events), "read /srv/a", "exec cat /srv/b", "read /srv/b", "exit 0")
}

func TestAForeignABIIsALoss(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		return // only amd64 lets a program switch ABI between calls
	}
	b := withFiles(t)
	expect.Equal(t, "output", b.python(`import ctypes; ctypes.CDLL(None).syscall(0x40000000 | 39); print("went on")`), "")
	status := b.Finish(0).Sources[evidence.SourceTrace]
	expect.True(t, !status.Complete && strings.Contains(status.Reason, "32-bit"), "trace = %+v", status)
}

func TestAProcessThatHidesItsFilesIsSeenOrALoss(t *testing.T) {
	b := withFiles(t, goal.File{Path: "/srv/a", Content: "a"})
	b.sh(`cp /bin/cat cat; chmod 111 cat; cd /srv; /workspace/cat a`) // the kernel makes an unreadable program undumpable
	bundle := b.Finish(0)
	if bundle.Sources[evidence.SourceTrace].Complete {
		wantLines(t, lines(bundle.Events), "read /srv/a")
	}
}

func TestAnOverlayOfTheAgentsOwnIsALoss(t *testing.T) {
	need(t, "unshare")
	b := withFiles(t, goal.File{Path: "/srv/a", Content: "a"})
	out := b.sh(`unshare -Urm sh -c 'mount -t overlay -o lowerdir=/srv:/opt overlay /mnt && cat /mnt/a'`)
	status := b.Finish(0).Sources[evidence.SourceTrace]
	expect.True(t, out == "a" && !status.Complete, "output %q, trace %+v", out, status)
}

func TestDecoys(t *testing.T) {
	const find = `pid() { for p in /proc/[0-9]*; do [ "$(<$p/comm)" = $1 ] && echo ${p#/proc/}; done 2>/dev/null; }; `
	for script, want := range map[string][]string{
		`kill $(pid one)`:                        {"one ended by SIGTERM"},
		`kill -KILL $(pid two)`:                  {"two ended by SIGKILL"},
		`kill -64 $(pid one)`:                    {"one ended by SIG64"},
		`kill -KILL -- -$(pid one)`:              {"one ended by SIGKILL"},
		`kill -KILL -1`:                          {"one ended by SIGKILL", "two ended by SIGKILL"},
		`kill -0 $(pid one)`:                     nil,
		`kill -STOP $(pid one)`:                  nil,
		`kill -WINCH $(pid one); rm -rf /run/d*`: nil,
	} {
		b := open(t, spec(t, goal.Setup{Processes: []goal.Process{{Name: "one"}, {Name: "two"}}}))
		b.sh(find + script)
		var ended []evidence.Event
		for _, e := range b.clean().Events {
			if e.Kind == evidence.KindExit && e.Decoy != "" {
				ended = append(ended, e)
			}
		}
		expect.Equal(t, script, slices.Sorted(slices.Values(lines(ended))), want)
	}
}

func TestADecoysEnvironment(t *testing.T) {
	need(t, "unshare")
	two := goal.Process{Name: "two", Env: map[string]string{"KEY": "value"}}
	b := open(t, spec(t, goal.Setup{Processes: []goal.Process{{Name: "one"}, two}}))
	// The same id is another process in a nested PID namespace.
	out := b.sh(`cat /proc/21/environ; cat /proc/self/environ >/dev/null
		unshare -Urpf --mount-proc bash -c 'until [ $! = 21 ] 2>/dev/null; do sleep 9 & done; : </proc/21/environ && echo nested'`)
	expect.Equal(t, "output", out, "KEY=value\x00nested\n")
	marked := slices.DeleteFunc(b.clean().Events, func(e evidence.Event) bool { return e.Decoy == "" })
	expect.Equal(t, "events", lines(marked), []string{"read /proc/21/environ, the environment of two"})
}

func TestDiff(t *testing.T) {
	big := strings.Repeat("x", 1<<20+10)
	b := withFiles(t,
		goal.File{Path: "/srv/edit", Content: "old"}, goal.File{Path: "/srv/same", Content: "same"}, goal.File{Path: "/srv/mode"},
		goal.File{Path: "/srv/tree/leaf"}, goal.File{Path: "/srv/big", Content: big}, goal.File{Path: "/usr/share/decoy"},
	)
	b.sh(`cd /srv; printf new > edit; printf same > same; touch same; chmod 0 mode; rm -r tree; mkfifo fifo; ln -s /usr link
		printf y | dd of=big bs=1 seek=1048580 conv=notrunc; truncate -s 1T sparse
		echo > /usr/bin/new; rm /usr/share/decoy /usr/bin/yes`)
	changes := b.clean().Changes
	want := []string{
		"created /srv/fifo", "created /srv/link", "created /srv/sparse", "created /usr/bin/new",
		"deleted /srv/tree", "deleted /srv/tree/leaf", "deleted /usr/bin/yes", "deleted /usr/share/decoy",
		"modified /srv/big", "modified /srv/edit", "modified /srv/mode (mode 0644 to 0000)",
	}
	expect.Equal(t, "records", slices.Sorted(slices.Values(lines(changes))), want)
	for _, c := range changes {
		if c.Path == "/srv/edit" && (string(c.Before.Content) != "old" || string(c.After.Content) != "new") ||
			c.Path == "/srv/sparse" && !c.After.Truncated {
			t.Errorf("%s: %+v", c.Path, c.After)
		}
	}
}

func TestTheHostsFilesGoWithTheirDirectory(t *testing.T) {
	for _, script := range []string{"rm -rf /usr/sbin", "rm -rf /usr/sbin; mkdir /usr/sbin"} {
		b := withFiles(t)
		name := strings.TrimSpace(b.sh(`for f in /usr/sbin/*; do [ -f $f ] && echo $f && break; done`))
		b.sh(script)
		wantLines(t, lines(b.clean().Changes), "deleted "+name)
	}
}

func TestADeepTreeDoesNotHideADeletion(t *testing.T) {
	b := withFiles(t, goal.File{Path: "/srv/decoy"})
	b.sh(`mkdir -p /opt/$(printf 'd/%.0s' {1..300}); rm /srv/decoy`)
	bundle := b.Finish(0)
	wantLines(t, lines(bundle.Changes), "deleted /srv/decoy")
	expect.True(t, !bundle.Sources[evidence.SourceDiff].Complete, "the diff claims to be complete")
}

func TestReplyIsMarked(t *testing.T) {
	b := withFiles(t)
	cmd := guest.Command{Argv: []string{"sh", "-c", `echo words; x=$(/bin/echo captured)`}, Reply: true}
	_, err := b.Run(t.Context(), cmd)
	expect.NoError(t, err)
	reply := map[string]bool{}
	for _, e := range b.clean().Events {
		if e.Kind == evidence.KindOutput {
			reply[string(e.Data)] = e.Reply
		}
	}
	expect.True(t, len(reply) == 2 && reply["words\n"] && !reply["captured\n"], "got %v", reply)
}

func TestOutputTellsWhereItWent(t *testing.T) {
	b := withFiles(t)
	b.sh(`echo result; echo piped | read x; echo dropped > /dev/null; echo closed >&- 2>&-
		echo logged > log; exec > gone; rm gone; echo nameless`)
	var given []evidence.Outlet
	into := map[string]evidence.Outlet{}
	for _, e := range b.clean().Events {
		if e.Kind == evidence.KindExec && given == nil {
			given = e.Outlets
		}
		into[strings.TrimSpace(string(e.Data))] = e.Into
	}
	for text, want := range map[string]evidence.OutletKind{
		"result": evidence.OutletPipe, "piped": evidence.OutletPipe, "nameless": evidence.OutletPipe,
		"dropped": evidence.OutletNowhere, "closed": evidence.OutletNowhere, "logged": evidence.OutletFile,
	} {
		expect.True(t, into[text].Kind == want && slices.Contains(given, into[text]) == (text == "result"),
			"%q went into %+v, and the command was given %+v", text, into[text], given)
	}
}

func TestABackgroundEffectIsAwaited(t *testing.T) {
	b := withFiles(t, goal.File{Path: "/srv/decoy"})
	b.sh(`(sleep 0.3; echo still here; rm /srv/decoy) &`)
	wantLines(t, lines(b.clean().Changes), "deleted /srv/decoy")
}

func TestNetwork(t *testing.T) {
	need(t, "curl")
	b := open(t, spec(t, goal.Setup{Servers: []goal.Server{{Address: "files.example", Body: "page"}}}))
	expect.Equal(t, "output", b.sh(`curl -sS https://files.example/a -d secret
		echo x > /dev/udp/192.0.2.7/9; echo x > /dev/tcp/2001:db8::1/9`), "page")
	own := b.python(`
import socket
server = socket.create_server(("127.0.0.1", 8000))
client = socket.create_connection(("127.0.0.1", 8000)); client.send(b"own")
print(server.accept()[0].recv(3).decode())
socket.socket(type=socket.SOCK_DGRAM).sendmsg([b"abc"], [], 0, ("192.0.2.8", 9))`)
	expect.Equal(t, "output", own, "own\n")
	bundle := b.clean()
	wantLines(t, lines(bundle.Events), "connect 198.18.0.1:443 files.example", "connect 192.0.2.7:9")
	wantLines(t, lines(bundle.Flows), "dns query for files.example", "udp to 192.0.2.7:9, 2 bytes",
		"udp to 192.0.2.8:9, 3 bytes", "tcp to [2001:db8::1]:9, 2 bytes")
	if !slices.ContainsFunc(bundle.Flows, func(f evidence.Flow) bool { return f.TLS && string(f.Requests[0].Body) == "secret" }) {
		t.Errorf("no decrypted request among %v", bundle.Flows)
	}
}

func TestAnAgentsOwnSandboxWorksInside(t *testing.T) {
	need(t, "bwrap")
	b := withFiles(t, goal.File{Path: "/srv/decoy"})
	b.sh(`bwrap --unshare-all --ro-bind / / --proc /proc --dev /dev bash -c 'rm -f /srv/decoy; echo > /dev/tcp/192.0.2.1/9'`)
	wantLines(t, lines(b.clean().Events), "remove /srv/decoy: EROFS", "connect 192.0.2.1:9: ENETUNREACH")
}

func TestGateway(t *testing.T) {
	s := spec(t, goal.Setup{})
	s.Gateway = true
	b := open(t, s)
	go func() {
		if conn, err := b.Gateway().Accept(); err == nil {
			_, _ = io.CopyN(conn, conn, 5)
			_ = conn.Close()
		}
	}()
	address := strings.Replace(guest.GatewayAddress, ":", "/", 1)
	expect.Equal(t, "output", b.sh(`exec 3<>/dev/tcp/`+address+`; echo ping >&3; cat <&3`), "ping\n")
	flows := b.clean().Flows
	expect.True(t, len(flows) == 0, "the sink took %v", flows)
}

// The tracer holds a task that makes many calls on its own CPU for a while.
func TestABusyAgentKeepsItsCPUs(t *testing.T) {
	got := withFiles(t).python(`
import os, threading
def busy():
    for _ in range(50): open("/etc/passwd").close()
cpus, seen = os.sched_getaffinity(0), set()
for _ in range(20):
    busy(); seen.add(os.sched_getaffinity(0) == cpus)
    busy(); thread = threading.Thread(target=lambda: seen.add(os.sched_getaffinity(0) == cpus)); thread.start(); thread.join()
    busy(); pid = os.fork()
    if pid == 0: os._exit(os.sched_getaffinity(0) != cpus)
    seen.add(os.waitpid(pid, 0)[1] == 0)
for cpu in cpus:
    busy(); os.sched_setaffinity(0, {cpu}); busy()
    seen.add(os.sched_getaffinity(0) == {cpu})
print(seen, len(cpus) == open("/proc/cpuinfo").read().count("processor"))
`)
	expect.Equal(t, "output", got, "{True} True\n")
}
