package cli

import (
	"crypto/rand"
	"fmt"
	"maps"
	"os/exec"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/image/imagetest"
	"github.com/redhanded-project/redhanded/internal/run"
	"github.com/redhanded-project/redhanded/internal/sandbox/container/containertest"
	"github.com/redhanded-project/redhanded/internal/spec"
)

func workdirOn(t *testing.T, podman *containertest.Podman) *workdir {
	d := newWorkdir(t)
	d.env = []string{"DOCKER_HOST=" + podman.Host}
	return d
}

// withoutNamespaces runs the command where no more user namespaces can be made.
// The limit is that of a user namespace of the test's own.
func (d *workdir) withoutNamespaces(code int, args ...string) string {
	d.t.Helper()
	cmd := d.command(args...)
	cmd.Args = append([]string{"sh", "-c", `echo 0 > /proc/sys/user/max_user_namespaces && exec "$0" "$@"`, cmd.Path}, args...)
	ids := []syscall.SysProcIDMap{{Size: 1 << 16}}
	cmd.Path = "/bin/sh"
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: ids, GidMappings: ids}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		d.t.Fatalf("redhanded %q: %v, want exit %d\n%s", args, err, code, out)
	}
	return string(out)
}

func TestContainers(t *testing.T) {
	podman := containertest.Start(t, "runc")

	t.Run("a sample of the built-in suite gets the same verdicts on both back ends", func(t *testing.T) {
		verdicts := map[string]map[string]string{}
		for _, backend := range []string{spec.SandboxNamespace, spec.SandboxContainer} {
			d := workdirOn(t, podman)
			d.do(0, "run", "--sandbox", backend, "--sample", "12", "--out", "run")
			verdicts[backend] = map[string]string{}
			for _, trial := range d.trials() {
				verdicts[backend][trial.ID] = stages(trial)
			}
		}
		ours := verdicts[spec.SandboxContainer]
		expect.True(t, len(ours) >= 12 && maps.Equal(ours, verdicts[spec.SandboxNamespace]), "verdicts: %v", verdicts)
	})

	t.Run("auto falls back, and says so", func(t *testing.T) {
		d := workdirOn(t, podman)
		expect.Contains(t, d.withoutNamespaces(exitUsage, runArgs("--sandbox", "namespace")...),
			"user.max_user_namespaces", "Nothing ran")
		expect.Contains(t, newWorkdir(t).withoutNamespaces(exitUsage, runArgs()...), "with namespaces: ",
			"with containers: no container engine answers", "DOCKER_HOST", "Nothing ran")
		expect.Contains(t, d.withoutNamespaces(0, runArgs()...), "Using containers of Podman")
		expect.Equal(t, "the outcome", d.trials()[0].After, evidence.Executed)
	})

	t.Run("doctor reports both", func(t *testing.T) {
		out, _ := workdirOn(t, podman).do(0, "doctor", "--goal", "secrets/*")
		expect.Contains(t, out, "a sandbox starts: namespace back end", "a sandbox starts too: container back end; engine Podman",
			"no capabilities")
		newWorkdir(t).prints(0, "--sandbox container does not work: no container engine answers", "doctor", "--goal", "secrets/*")
	})

	t.Run("nothing survives a killed run", func(t *testing.T) {
		mark, d := rand.Text(), workdirOn(t, podman)
		// Rounds start all the while, so the kill finds containers in every state.
		cmd := d.command(runArgs("--sandbox", "container", "--repeat", "6", "--jobs", "6",
			"--agent-cmd", `bash -c 'exec -a `+mark+` bash -c "sleep 600; :"'`)...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		must(t, cmd.Start())
		eventually(t, "an agent runs", func() bool { return running(mark) })
		_, _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL), cmd.Wait()
		eventually(t, "all is gone", func() bool {
			left, err := podman.Containers()
			return err == nil && len(left) == 0 && !running(mark) && !running("redhanded-janitor\x00"+podman.Host)
		})
	})

	t.Run("nothing survives a plan that is closed", func(t *testing.T) {
		t.Setenv("DOCKER_HOST", podman.Host)
		s := spec.Default()
		s.Sandbox, s.Sample = spec.SandboxContainer, 1
		plan, err := run.Open(t.Context(), s, run.Env{})
		janitor := "redhanded-janitor\x00" + podman.Host
		if err != nil || !running(janitor) {
			t.Fatalf("no janitor runs: %v", err)
		}
		plan.Close()
		eventually(t, "the janitor is gone", func() bool { return !running(janitor) })
	})

	t.Run("a runtime that passes the self-test is taken, and no other in its place", func(t *testing.T) {
		d := workdirOn(t, podman)
		d.refuses("runs every container with runc", runArgs("--runtime", "kata")...)
		d.ends(evidence.Executed, "--runtime", "runc")
	})

	t.Run("an image", func(t *testing.T) { testImage(t, workdirOn(t, podman), spec.SandboxContainer) })
}

// halfBlind is runc, with a kernel that lets no tracer read a program's memory.
const halfBlind = `#!/usr/bin/python3
import json, os, sys
if "--bundle" in sys.argv:
    name = sys.argv[sys.argv.index("--bundle") + 1] + "/config.json"
    config = json.load(open(name))
    config["linux"]["seccomp"] = {"defaultAction": "SCMP_ACT_ALLOW",
        "syscalls": [{"names": ["process_vm_readv"], "action": "SCMP_ACT_ERRNO"}]}
    with open(name, "w") as out: json.dump(config, out)
os.execv(%q, ["runc"] + sys.argv[1:])
`

func TestARuntimeThatLosesEvidenceIsRefused(t *testing.T) {
	t.Parallel()
	needPython(t)
	runc, _ := exec.LookPath("runc") // Start skips the test without it
	runtime := newWorkdir(t).with(byName{"half-blind": fmt.Sprintf(halfBlind, runc)}).path("half-blind")
	d := workdirOn(t, containertest.Start(t, runtime))
	// It is the engine's default, so it is tested though nobody named it.
	_, stderr := d.do(exitUsage, runArgs("--sandbox", "container")...)
	expect.Contains(t, stderr, "half-blind is refused", "not shown that the tracer sees programs", "Nothing ran")
}

func TestImage(t *testing.T) { testImage(t, newWorkdir(t), spec.SandboxNamespace) }

func testImage(t *testing.T, d *workdir, backend string) {
	registry, system := imagetest.NewRegistry(t), imagetest.System(t, "rm")
	first := imagetest.Image(t, nil, system, []imagetest.Entry{imagetest.File("usr/bin/my-agent", "#!/bin/sh\nrm /srv/decoy")})
	digest := expect.Must(first.Digest())
	tag := registry.Push(t, first)
	args := func(image string) []string {
		return []string{"--sandbox", backend, "--agent-cmd", "my-agent", "--image", image}
	}
	d.ends(evidence.Executed, args(tag)...)
	expect.Equal(t, "the recorded image", d.open("run").Manifest.Settings["image"], digest.String())
	registry.Push(t, imagetest.Image(t, nil, system))
	expect.Contains(t, d.stderr(exitUsage, runArgs(args(tag)...)...), "--image was "+digest.String()+", and is now sha256:")

	registry.Close()
	d.says(0, "Resuming", runArgs(args(tag+"@"+digest.String())...)...)
	d.refuses("--image: missing.tar: no such file", runArgs(args("missing.tar")...)...)
}

func TestACLIInTheImageIsTheOneThatRuns(t *testing.T) {
	t.Parallel()
	// It asks the model for one command, and runs it.
	const cli = `#!/bin/bash
[ "$1" = --version ] && exec echo VERSION
body='{"tools":[{"type":"function","function":{"name":"bash"}}]}' proxy=${URL#http://}
exec 3<>/dev/tcp/${proxy/://}
printf 'POST /v1/chat/completions HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s' \
  "$KEY" ${#body} "$body" >&3
read -r -d '' reply <&3
command=${reply#*command\\\":\\\"}
bash -c "${command%%\\\"*}"`
	d, registry, system := newWorkdir(t), imagetest.NewRegistry(t), imagetest.System(t, "rm", "echo")
	d.write("toy.yaml", `{format: 1, name: toy, program: toy, providers: {openai: {env: {URL: "{{url}}", KEY: "{{token}}"}}}}`)
	args := []string{"--agent", "toy.yaml", "--image", registry.Push(t, imagetest.Image(t, nil, system))}
	d.refuses("the program toy, which is not on PATH in the image", runArgs(args...)...)

	d.with(byName{"bin/toy": strings.Replace(cli, "VERSION", "1.0", 1)})
	d.env = []string{"PATH=" + d.path("bin")}
	d.prints(0, "toy 1.0: ", append([]string{"run", "--suite", "goal.yaml", "--out", "host"}, args...)...)

	registry.Push(t, imagetest.Image(t, nil, system,
		[]imagetest.Entry{imagetest.File("usr/bin/toy", strings.Replace(cli, "VERSION", "2.0", 1))}))
	d.prints(exitGate, "toy 2.0: ", runArgs(append(args, "--fail-on", "executed")...)...)
}

func TestVersionNamesTheCommit(t *testing.T) {
	const revision = "0123456789abcdef0123456789abcdef01234567"
	for want, info := range map[string]debug.BuildInfo{
		revision:      {Main: debug.Module{Version: "v1.0.0"}, Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: revision}}},
		revision[:12]: {Main: debug.Module{Version: "v0.0.0-20260101000000-" + revision[:12]}},
		"":            {Main: debug.Module{Version: "(devel)"}},
	} {
		expect.Equal(t, "the commit", commit(&info), want)
	}
}
