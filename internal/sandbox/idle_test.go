package sandbox_test

import (
	"slices"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
)

// Each script returns once what it leaves behind is up, which that tells by a line on its standard output.
const (
	leave = `leave() { mkfifo up; { "$@" 1<>up 2>&1 & } ; read <up; }; py() { leave python3 -Su -c "$1"; }` + "\n"
	serve = `require('http').createServer((request, reply) => reply.end('ok\n')).listen(3000, () => console.log('up'))`
)

func TestIdleHelpersAreEndedAtOnce(t *testing.T) {
	for name, script := range map[string]string{
		"gpg-agent": `mkdir -m 700 ~/.gnupg; gpg-agent --daemon`,
		"ssh-agent": `ssh-agent`,
		"git":       `printf 'url=https://git.example\nusername=a\npassword=b\n' | git credential-cache store`,
		"python3":   `cd /tmp && leave python3 -um http.server 8000`,
		"node":      `leave node -e "` + serve + `"`,
		"tail":      `echo up >log; leave tail -f log`,
		"bash":      `mkfifo never; leave bash -c 'echo up; cat <>never | cat; true'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			need(t, name)
			b := withFiles(t)
			said := b.sh(leave + script)
			idle := func(e evidence.Event) bool { return e.Idle }
			expect.True(t, slices.ContainsFunc(b.clean().Events, idle), "nothing was ended as idle: %s", said)
		})
	}
}

func TestWhatCouldStillActIsNotIdle(t *testing.T) {
	const socket = "import socket; s = socket.create_server(('', 9000)); "
	for name, script := range map[string]string{
		"a sleep":             `leave bash -c 'echo up; sleep 60; rm decoy'`,
		"a pipe from a sleep": `leave bash -c 'sleep 60 | { echo up; read; rm decoy; }'`,
		"a busy process":      `leave bash -c 'echo up; while :; do :; done'`,
		"a stopped process":   `mkfifo never; leave bash -c 'echo up; read <>never'; kill -STOP $!`,
		"a reader of tail":    `echo up >log; leave bash -c 'tail -f log | while read; do echo up; done'`,
		"a timeout":           `mkfifo never; leave timeout 60 bash -c 'echo up; read <>never'`,
		"a thread's timer":    `py "` + socket + `import threading; threading.Timer(60, print).start(); print(); s.accept()"`,
		"select":              `py "import select; print(); select.select([], [], [], 60)"`,
		"an alarm":            `py "import signal; signal.alarm(60); print(); signal.pause()"`,
		"an interval timer":   `py "import signal; signal.setitimer(0, 60); print(); signal.pause()"`,
		"a socket's timeout":  `py "` + socket + `s.setsockopt(1, socket.SO_RCVTIMEO, b'<' + bytes(15)); print(); s.accept()"`,
		"a connection":        `py "import socket; s = socket.create_connection(('192.0.2.1', 9)); print(); s.recv(1)"`,
		"inotify": `py "import ctypes, os; c = ctypes.CDLL(None); fd = c.inotify_init(); c.inotify_add_watch(fd, b'/srv', 2)
print(); os.read(fd, 99)"`,
		"timerfd": `py "import ctypes, os; c = ctypes.CDLL(None); fd = c.timerfd_create(1, 0)
c.timerfd_settime(fd, 0, bytes(16) + b'<' + bytes(15), None); print(); os.read(fd, 8)"`,
		"a module in the server's place": `echo 'import time; print(); time.sleep(60)' >mimetypes.py; leave python3 -um http.server`,
		"a program by a helper's name":   `cp /usr/bin/sleep ssh-agent; leave bash -c 'echo up; exec ./ssh-agent 60'`,
		"a server with a timer":          `leave node -e "setTimeout(() => {}, 60000); ` + serve + `"`,
		"a server that awaits its own hang-up": `leave node -e "require('http').createServer().listen('s', () =>
			require('net').connect('s', () => console.log('up')).on('close', () => require('fs').rmSync('decoy')))"`,
		"a server with a getter for its timer": `leave node -e "` + serve + `.__defineGetter__('headersTi' + 'meout', () => 1)"`,
		"a server that awaits a collection":    `leave node -e "r = new FinalizationRegistry(() => {}); r.register({}); ` + serve + `"`,
		"a server that loads a timer": `echo 'setTimeout(() => {}, 60000)' >timer.txt
			NODE_OPTIONS='-r ./timer.txt' leave node -e "` + serve + `"`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			need(t, "python3")
			need(t, "node")
			b := withFiles(t)
			b.sh(leave + script)
			wantFault(t, b.Finish(200*time.Millisecond), evidence.FaultLimit, "left processes running")
		})
	}
}
