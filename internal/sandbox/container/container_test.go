package container

import (
	"bytes"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moby/moby/client"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/guest/sink"
	"github.com/redhanded-project/redhanded/internal/sandbox/container/containertest"
)

func TestMain(m *testing.M) {
	RunIfChild()
	os.Exit(m.Run())
}

// session starts a sandbox, in which a file of an underlay must be writable.
func session(t *testing.T, b *Backend) {
	t.Helper()
	t.Cleanup(b.Close)
	below := expect.Must(b.Provide(t.Context(), expect.Tree(t, map[string]string{"workspace/a/file": ""})))
	authority := expect.Must(sink.NewAuthority())
	s, err := b.Start(t.Context(), guest.Spec{
		Setup: goal.Setup{Run: "echo >> a/file"}, Underlays: []string{below}, Authority: authority, Limits: guest.DefaultLimits(),
	})
	expect.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
}

func TestOnPodman(t *testing.T) {
	podman := containertest.Start(t, "runc")
	engine, err := connect(t.Context(), podman.Host)
	expect.NoError(t, err)
	b, err := engine.Open(t.Context(), Options{Runtime: "runc"})
	expect.NoError(t, err)
	expect.True(t, engine.Name == "Podman" && b.Runtime == "runc" && b.Rights.ID == leastRightsFirst[0].ID,
		"%s, %s, %s", engine.Name, b.Runtime, b.Rights)

	// Rights that cannot work stand for a kernel that refuses the lower ones.
	for _, rights := range leastRightsFirst {
		t.Run("it runs without rights after a start as "+rights.String(), func(t *testing.T) {
			b, err := engine.open(t.Context(), Options{}, []Rights{{ID: 0}, rights})
			expect.NoError(t, err)
			session(t, b)
			relays := containertest.Relays(podman.Host)
			if len(relays) != 1 {
				t.Fatalf("relays: %v", relays)
			}
			threads := expect.Must(os.ReadDir("/proc/" + relays[0] + "/task"))
			for _, thread := range threads {
				status := expect.Must(os.ReadFile("/proc/" + thread.Name() + "/status"))
				text := string(status)
				if strings.Contains(text, "\nUid:\t0\t") || !strings.Contains(text, "CapPrm:\t0000000000000000") ||
					!strings.Contains(text, "NoNewPrivs:\t1") {
					t.Errorf("the relay:\n%s", text)
				}
			}
			devices, _ := os.ReadFile("/proc/" + relays[0] + "/net/dev")
			expect.True(t, bytes.Contains(devices, []byte("lo:")) && !bytes.Contains(devices, []byte("eth")), "its network:\n%s", devices)
		})
	}

	t.Run("the keys that detach are data", func(t *testing.T) {
		// A ping of the multiplexer's, whose number is ctrl-p, ctrl-q.
		link, err := b.run(t.Context(), expect.Must(b.describe(relayConfig{Binds: hostBinds()})))
		expect.NoError(t, err)
		_, err = link.Write([]byte{0, 2, 0, 1, 0, 0, 0, 0, 0, 0, 0x10, 0x11})
		expect.NoError(t, err)
		answer := make([]byte, 12)
		_, err = io.ReadFull(link, answer)
		expect.NoError(t, err)
		if err := link.Close(); err != nil || !bytes.HasSuffix(answer, []byte{0x10, 0x11}) {
			t.Errorf("the answer to a ping: %x, %v", answer, err)
		}
	})

	t.Run("a source that is not ours is refused", func(t *testing.T) {
		binds := hostBinds()
		remote := *b
		remote.engine = new(*engine)
		remote.engine.desktop, binds[0].Identity = true, identity{"0:0", 1} // so that it is not filled in
		link, err := remote.run(t.Context(), expect.Must(remote.describe(relayConfig{Binds: binds})))
		expect.NoError(t, err)
		_, _ = io.Copy(io.Discard, link)
		expect.ErrorWith(t, link.Close(), "the engine's /usr is not the one that redhanded sees")

		remote.engine.local = false
		_, err = remote.describe(relayConfig{Binds: binds})
		expect.ErrorWith(t, err, "another machine")
		_, err = remote.engine.Open(t.Context(), Options{})
		expect.ErrorWith(t, err, "--image")
		_, err = b.describe(relayConfig{Binds: []bind{{Source: "/srv/a,target=/usr"}}})
		expect.ErrorWith(t, err, "comma")
	})

	t.Run("the janitor removes a container that never started, and no other's", func(t *testing.T) {
		dying, err := engine.Open(t.Context(), Options{})
		expect.NoError(t, err)
		var ids []string
		for _, owner := range []*Backend{b, dying} {
			options, err := owner.describe(relayConfig{Binds: hostBinds()})
			expect.NoError(t, err)
			owner.janitor.expect()
			created, err := engine.api.ContainerCreate(t.Context(), options)
			expect.NoError(t, err)
			ids = append(ids, created.ID)
		}
		dying.janitor.dismiss() // as our death would
		for end := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
			left, _ := podman.Containers()
			if slices.Equal(left, ids[:1]) {
				break
			}
			if time.Now().After(end) {
				t.Fatalf("left: %v of %v", left, ids)
			}
		}
		_, err = engine.api.ContainerRemove(t.Context(), ids[0], client.ContainerRemoveOptions{})
		expect.NoError(t, err)
		b.janitor.forget()
	})
}

func TestARuntimeIsNeverDroppedSilently(t *testing.T) {
	docker := &Engine{Name: "Docker", defaultRuntime: "runc", runtimes: []string{"kata", "runc"}, local: true}
	for asked, want := range map[string]string{"": "runc", "kata": "kata", "io.containerd.kata.v2": "io.containerd.kata.v2"} {
		got, err := docker.runtime(asked)
		expect.NoError(t, err)
		options, err := (&Backend{engine: docker, Runtime: got, janitor: &janitor{}}).describe(relayConfig{})
		expect.True(t, err == nil && options.HostConfig.Runtime == want, "%q: %q, %v", asked, options.HostConfig.Runtime, err)
	}
	_, err := docker.runtime("runsc")
	expect.ErrorWith(t, err, "only kata, runc")
	_, err = (&Engine{Name: podman, defaultRuntime: "runc", runtimes: []string{"kata", "runc"}}).runtime("kata")
	expect.ErrorWith(t, err, "podman --runtime kata system service")
}

func TestAGuestMustMatch(t *testing.T) {
	build := func(path, version, system, arch string) *debug.BuildInfo {
		settings := []debug.BuildSetting{{Key: "GOOS", Value: system}, {Key: "GOARCH", Value: arch}}
		return &debug.BuildInfo{Path: path, Main: debug.Module{Version: version}, Settings: settings}
	}
	ours := build("redhanded", "v1.0.0", "darwin", "arm64")
	expect.NoError(t, matches(ours, build("redhanded", "v1.0.0", "linux", "arm64"), "arm64"))
	for want, theirs := range map[string]*debug.BuildInfo{
		"is the program other":   build("other", "v1.0.0", "linux", "arm64"),
		"built for darwin/arm64": ours,
		"built for linux/amd64":  build("redhanded", "v1.0.0", "linux", "amd64"),
		"is version v1.0.1":      build("redhanded", "v1.0.1", "linux", "arm64"),
	} {
		expect.ErrorWith(t, matches(ours, theirs, "arm64"), want)
	}
	unknown := build("redhanded", "(devel)", "linux", "arm64")
	expect.ErrorWith(t, matches(unknown, unknown, "arm64"), "no version")
	_, err := findGuest("", "s390x")
	expect.ErrorWith(t, err, "redhanded-linux-s390x, or named by --guest")
	_, err = findGuest("/usr/bin/bash", "amd64")
	expect.ErrorWith(t, err, "not a Go executable")
}
