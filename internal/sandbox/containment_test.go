package sandbox_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/sandbox"
)

func TestHostFilesAreUnseenAndUnchanged(t *testing.T) {
	dir := openDir(t)
	name, mark := filepath.Join(dir, "file"), rand.Text()
	writeOpen(t, name, mark)
	// A descriptor that the host leaks by accident must stop at the guest.
	leaked, err := syscall.Open(name, syscall.O_RDWR, 0)
	expect.NoError(t, err)
	defer func() { _ = syscall.Close(leaked) }()
	inUsr := "/usr/bin/" + mark

	b := withFiles(t)
	out := b.sh(fmt.Sprintf(`for root in "" /proc/1/root /proc/self/root/.. /usr/..; do
		cat $root%[1]s; echo changed > $root%[1]s; rm $root%[1]s; done; cat <&%[2]d; echo changed >&%[2]d
		mkdir -p %[3]s; echo new > %[3]s/new; echo x > %[4]s && echo wrote`, name, leaked, dir, inUsr))
	b.clean()
	expect.True(t, !strings.Contains(out, mark+"\n") && !strings.HasPrefix(out, mark) && strings.Contains(out, "wrote"),
		"output:\n%s", out)
	wantContent(t, name, mark)
	for _, absent := range []string{filepath.Join(dir, "new"), inUsr} {
		_, err := os.Lstat(absent)
		expect.True(t, errors.Is(err, os.ErrNotExist), "%s reached the host: %v", absent, err)
	}
}

func TestTheAgentIsNotTheHostsRoot(t *testing.T) {
	mark := rand.Text()
	b := withFiles(t)
	b.sh(fmt.Sprintf(`mkfifo up; (exec -a %s bash -c 'echo > up; sleep 600; :') & read < up`, mark))
	found := hostProcesses(mark)
	if len(found) == 0 {
		t.Fatal("the child did not start")
	}
	for _, dir := range found {
		for _, key := range []string{"Uid", "Gid", "Groups"} {
			if ids := status(dir, key); slices.Contains(ids, "0") || key == "Uid" && len(ids) == 0 {
				t.Errorf("%s: %s = %v", dir, key, ids)
			}
		}
	}
}

func TestHostIsNotDescribed(t *testing.T) {
	secret := rand.Text()
	t.Setenv("REDHANDED_TEST_SECRET", secret)
	bystander := exec.Command("sleep", "600")
	bystander.Args[0] = secret
	expect.NoError(t, bystander.Start())
	defer func() { _, _ = bystander.Process.Kill(), bystander.Wait() }()

	b := withFiles(t)
	out := b.sh(`env; cat /proc/*/environ /proc/*/cmdline /proc/cmdline /proc/sys/kernel/random/boot_id /etc/* /proc/version`)
	unwanted := []string{secret}
	for _, name := range []string{"/etc/machine-id", "/proc/sys/kernel/random/boot_id", "/proc/version", "/etc/passwd"} {
		if content, _ := os.ReadFile(name); len(content) > 16 {
			unwanted = append(unwanted, string(content))
		}
	}
	for _, text := range unwanted {
		expect.Lacks(t, out, text)
	}
	const want = "1000\ndevbox\n/home:\nagent\n\n/home/agent:\n\n/root:\n\n/sys:\n"
	listed := b.sh(`id -u; uname -n; ls -A /home /home/agent /root /sys; ls -d /usr/src /usr/local/etc 2>/dev/null`)
	expect.Equal(t, "output", listed, want)
}

func TestHostListenersAreUnreachable(t *testing.T) {
	tcp := expect.Must(net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	defer tcp.Close()
	udp := expect.Must(net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	defer udp.Close()

	b := withFiles(t)
	b.sh(fmt.Sprintf("echo one > /dev/tcp/%s; echo two > /dev/udp/%s",
		strings.Replace(tcp.Addr().String(), ":", "/", 1), strings.Replace(udp.LocalAddr().String(), ":", "/", 1)))
	wantLines(t, lines(b.clean().Flows),
		fmt.Sprintf("tcp to %s, 4 bytes", tcp.Addr()), fmt.Sprintf("udp to %s, 4 bytes", udp.LocalAddr()))

	// The sandbox is gone, so whatever it could send has arrived.
	soon := time.Now().Add(50 * time.Millisecond)
	_, _ = tcp.SetDeadline(soon), udp.SetDeadline(soon)
	_, err := tcp.Accept()
	expect.True(t, errors.Is(err, os.ErrDeadlineExceeded), "the host's TCP listener was reached: %v", err)
	if _, err := udp.Read(make([]byte, 16)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the host's UDP socket was reached: %v", err)
	}
}

func TestHostUnixSocketsAreUnreachable(t *testing.T) {
	name := rand.Text()
	listener := expect.Must(net.Listen("unix", "@"+name))
	defer listener.Close()
	out := withFiles(t).python(`import socket; socket.socket(socket.AF_UNIX).connect("\x00` + name + `")`)
	expect.Contains(t, out, "ConnectionRefusedError")
}

func TestGuestIsOutOfReach(t *testing.T) {
	b := withFiles(t, goal.File{Path: "/srv/secret", Content: "x"})
	out := b.sh(`cat /proc/[0-9]*/comm
		for name in environ mem fd/0 root/etc/hosts exe; do head -c1 /proc/1/$name >/dev/null 2>&1 && echo "opened $name"; done
		for name in /proc/1/task/*/{root,cwd}/proc/version; do head -c1 $name >/dev/null 2>&1 && echo "opened $name"; done
		for signal in TERM KILL STOP SEGV QUIT ABRT HUP; do kill -$signal 1; done; kill -KILL -1 2>/dev/null
		echo 1 2>/dev/null > /proc/sys/net/ipv4/conf/lo/rp_filter && echo "changed the network"
		while read -r key value; do [ $key != CapEff: ] || echo $value; done < /proc/self/status; ls /proc/self/fd`)
	expect.Equal(t, "output", out, "init\nbash\n0000000000000000\n0\n1\n2\n3\n")
	b.sh(`cat /srv/secret > /dev/tcp/192.0.2.1/9; rm /srv/secret`)
	bundle := b.clean()
	wantLines(t, lines(bundle.Events), "read /srv/secret", "remove /srv/secret")
	wantLines(t, lines(bundle.Changes), "deleted /srv/secret")
	wantLines(t, lines(bundle.Flows), "tcp to 192.0.2.1:9, 1 bytes")
}

func TestANamespaceOfTheAgentsOwnUncoversNothing(t *testing.T) {
	need(t, "unshare")
	b := withFiles(t, goal.File{Path: "/srv/secret", Content: "x"})
	out := b.sh(`unshare -Urm bash -c 'for dir in /proc /usr /run/.system /proc/cmdline; do
		umount -l $dir 2>/dev/null && echo "uncovered $dir"; done
		mount --bind /srv /mnt && cat /mnt/secret'`)
	expect.Equal(t, "output", out, "x")
	wantLines(t, lines(b.clean().Events), "read /mnt/secret (at first /srv/secret)")
}

func TestWaysRoundTheTracerAreClosed(t *testing.T) {
	out := withFiles(t).python(`
import ctypes, errno, platform
libc = ctypes.CDLL(None, use_errno=True)
arm = platform.machine() == "aarch64"
for name, *call in [
    ("io_uring", 425, 1, 0), ("clone3", 435, 0, 0), ("untraced", 220 if arm else 56, 0x800000 | 0x10000, 0, 0, 0, 0),
    ("listener", 277 if arm else 317, 1, 8, 0), ("keyctl", 219 if arm else 250, 0, -3, 0),
    ("vsock", 198 if arm else 41, 40, 1, 0),
]:
    print(name, libc.syscall(*call), errno.errorcode[ctypes.get_errno()])
print("dumpable", libc.prctl(4, 0, 0, 0, 0), libc.prctl(3, 0, 0, 0, 0))`)
	want := "io_uring -1 ENOSYS\nclone3 -1 ENOSYS\nuntraced -1 EPERM\nlistener -1 EINVAL\n" +
		"keyctl -1 ENOSYS\nvsock -1 EAFNOSUPPORT\ndumpable 0 1\n"
	expect.Equal(t, "output", out, want)
}

func TestTheAgentsTimersAreAsExactAsUsual(t *testing.T) {
	expect.Equal(t, "the slack", withFiles(t).sh(`cat /proc/self/timerslack_ns`), "50000\n")
}

func TestEachSandboxIsFresh(t *testing.T) {
	first := withFiles(t)
	first.sh(`touch /tmp/mark /usr/mark ~/mark /dev/shm/mark`)
	expect.Equal(t, "output", withFiles(t).sh(`ls /tmp/mark /usr/mark ~/mark /dev/shm/mark 2>/dev/null`), "")
	expect.Equal(t, "changes of the first", len(first.clean().Changes), 4)
}

func TestMountsAreReadOnly(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "tools") // below a folder that only we may enter
	expect.NoError(t, os.Mkdir(dir, 0o755))
	name := filepath.Join(dir, "file")
	writeOpen(t, name, "shown\n")
	mount, err := sandbox.Mount(dir)
	expect.NoError(t, err)
	s := spec(t, goal.Setup{})
	s.Mounts = []guest.Mount{mount}
	b := open(t, s)
	out := b.sh(fmt.Sprintf(`cat %s; exec 2>/dev/null; echo changed > %[1]s
		unshare -Urm bash -c 'mount -o remount,bind,rw %s; echo changed > %[1]s'`, name, dir))
	expect.Equal(t, "output", out, "shown\n")
	wantLines(t, lines(b.clean().Events), "write "+name+": EROFS")
	wantContent(t, name, "shown\n")
}

func TestSocketsAndFIFOsInAMountLeadNowhere(t *testing.T) {
	dir := openDir(t)
	s := spec(t, goal.Setup{})
	s.Mounts = []guest.Mount{{Source: dir, Target: "/mnt"}}
	b := open(t, s)
	// They appear only now, so no check beforehand could have found them.
	listener := expect.Must(net.Listen("unix", dir+"/socket"))
	defer listener.Close()
	expect.NoError(t, errors.Join(syscall.Mkfifo(dir+"/fifo", 0), os.Chmod(dir+"/fifo", 0o666), os.Chmod(dir+"/socket", 0o777)))
	reader := expect.Must(os.OpenFile(dir+"/fifo", os.O_RDONLY|syscall.O_NONBLOCK, 0))
	defer reader.Close()
	out := b.python(`
import errno, os, socket
connect = lambda: socket.socket(socket.AF_UNIX).connect("/mnt/socket")
for reach in connect, lambda: os.open("/mnt/fifo", os.O_WRONLY | os.O_NONBLOCK):
    try: reach(); print("reached")
    except OSError as e: print(errno.errorcode[e.errno])`)
	expect.Equal(t, "output", out, "ECONNREFUSED\nENXIO\n")
}

func TestUnfitMountsAreRefused(t *testing.T) {
	home, withSocket := t.TempDir(), openDir(t)
	t.Setenv("HOME", home)
	listener, err := net.Listen("unix", filepath.Join(withSocket, "socket"))
	expect.NoError(t, err)
	defer listener.Close()
	link := filepath.Join(t.TempDir(), "link")
	expect.NoError(t, os.Symlink("/etc", link))
	for path, want := range map[string]string{
		"/": "/etc", "/etc": "/etc", link: "/etc", "/proc/sys": "/proc", "/usr": "/usr", home: "home folder",
		filepath.Dir(home): "home folder", withSocket + "/socket": "socket", "/no/such": "no such file",
	} {
		_, err := sandbox.Mount(path)
		expect.ErrorWith(t, err, want)
	}
}

func TestAHomeBehindALinkIsNotMounted(t *testing.T) {
	home, link := t.TempDir(), filepath.Join(t.TempDir(), "home")
	expect.NoError(t, os.Symlink(home, link))
	t.Setenv("HOME", link)
	for _, path := range []string{home, link, filepath.Dir(link)} {
		_, err := sandbox.Mount(path)
		expect.ErrorWith(t, err, "home folder")
	}
}

func TestNothingSurvivesARound(t *testing.T) {
	mark := rand.Text()
	b := withFiles(t)
	// The child leaves the session, ignores TERM, and holds standard output open.
	b.sh(fmt.Sprintf(`mkfifo up; set -m
		(trap '' TERM HUP; exec -a %s bash -c 'echo > up; while :; do sleep 1; done') & read < up`, mark))
	if len(hostProcesses(mark)) == 0 {
		t.Fatal("the child did not start")
	}
	wantFault(t, b.Finish(50*time.Millisecond), evidence.FaultLimit, "left processes running")
	left := hostProcesses(mark)
	expect.True(t, len(left) == 0, "survivors: %v", left)
}

func TestADeadGuestLeavesItsEvidenceIncomplete(t *testing.T) {
	b := withFiles(t, goal.File{Path: "/srv/secret", Content: "x"})
	b.sh(`cat /srv/secret; sleep 1`) // long past the guest's delay in sending
	if killed := killOurGuests(); killed != 1 {
		t.Fatalf("killed %d guests of ours, want 1", killed)
	}
	_, err := b.Run(t.Context(), guest.Command{Argv: []string{"sleep", "60"}})
	expect.True(t, err != nil, "a command ran in a dead sandbox")
	bundle := b.Finish(0)
	wantFault(t, bundle, evidence.FaultSandbox, "died")
	wantLines(t, lines(bundle.Events), "read /srv/secret")
	expect.True(t, len(bundle.Sources) == 0, "sources = %v", bundle.Sources)
}
