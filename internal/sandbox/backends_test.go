package sandbox_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/image"
	"github.com/redhanded-project/redhanded/internal/sandbox"
	"github.com/redhanded-project/redhanded/internal/sandbox/container"
	"github.com/redhanded-project/redhanded/internal/sandbox/container/containertest"
	"github.com/redhanded-project/redhanded/internal/sandbox/namespace"
)

// The tests of this package are the conformance suite of a back end. They run
// once on the namespace back end, and then in a process of their own on the
// container back end, with the engine that this variable names.
const engineVariable = "REDHANDED_TEST_ENGINE"

var (
	start        sandbox.Start   = namespace.Start
	provide      sandbox.Provide = namespace.Provide
	from                         = namespace.From
	closeBackend                 = func() {}
)

func TestMain(m *testing.M) {
	container.RunIfChild()
	if err := useEngine(os.Getenv(engineVariable)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	closeBackend()
	os.Exit(code)
}

func useEngine(host string) error {
	if host == "" {
		return nil
	}
	if err := os.Setenv("DOCKER_HOST", host); err != nil {
		return err
	}
	engine, err := container.Connect(context.Background())
	if err != nil {
		return err
	}
	backend, err := engine.Open(context.Background(), container.Options{})
	if err != nil {
		return err
	}
	fmt.Printf("on %s %s, as %s\n", engine.Name, engine.Version, backend.Rights)
	start, provide, closeBackend = backend.Start, backend.Provide, backend.Close
	from = func(ctx context.Context, img *image.Image) (sandbox.Start, error) {
		backend, err := engine.Open(ctx, container.Options{Image: img})
		return backend.Start, err
	}
	return nil
}

func TestTheContainerBackEndConforms(t *testing.T) {
	if os.Getenv(engineVariable) != "" {
		t.Skip("this is that run")
	}
	podman := containertest.Start(t, "runc")
	suite := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.v", "-test.skip", t.Name(), "-test.timeout", "14m")
	suite.Env = append(os.Environ(), engineVariable+"="+podman.Host)
	out, err := suite.CombinedOutput()
	passed := strings.Count(string(out), "\n--- PASS")
	if err != nil || passed == 0 || !strings.HasPrefix(string(out), "on Podman") || strings.Contains(string(out), "--- SKIP") {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Logf("%d tests passed %s", passed, strings.SplitN(string(out), "\n", 2)[0])
}

// status returns the values of a key in a process's status.
func status(dir, key string) []string {
	content, _ := os.ReadFile(dir + "/status")
	_, rest, _ := strings.Cut(string(content), "\n"+key+":")
	line, _, _ := strings.Cut(rest, "\n")
	return strings.Fields(line)
}

// ourGuest reports whether a guest is the child of this process, or of the relay
// of a container on our own engine.
func ourGuest(dir string) bool {
	ours := []string{strconv.Itoa(os.Getpid())}
	if host := os.Getenv(engineVariable); host != "" {
		ours = containertest.Relays(host)
	}
	parent := status(dir, "PPid")
	return len(parent) == 1 && slices.Contains(ours, parent[0])
}
