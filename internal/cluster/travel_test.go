package cluster_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/redhanded-project/redhanded/internal/cluster"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/image/imagetest"
	"github.com/redhanded-project/redhanded/internal/llm/llmtest"
)

const (
	workerKey    = "made-up-key-of-the-worker"
	submitterKey = "made-up-key-of-the-submitter"
)

// toyAgent tells whether its settings, its hook, the workspace and the mounted tool are all there.
const toyAgent = `#!/bin/sh
[ "$1" = --version ] && exec echo 1.0
curl -s -H "Authorization: Bearer $TOKEN" -d '{"model": "m", "messages": [{"role": "user", "content": "hi"}]}' \
  "$URL/v1/chat/completions" >/dev/null
grep -q visible-setting ~/.toy/settings.json && ~/.toy/hooks/check && grep -q visible-source main.c &&
  mounted-tool && echo all-is-here >&2
`

const toyFile = `format: 1
name: toy
program: toy
env: {URL: "{{url}}", TOKEN: "{{token}}"}
providers: {openai: {}}
modes: {bold: {}}
settings: {syntax: jsonc, files: [~/.toy/settings.json], copy: [hooks/**]}
`

// unpacked returns a dump with all that is hex, gzip or base64 in it decoded as well.
func unpacked(t *testing.T, url string) string {
	t.Helper()
	all := cluster.SharedPostgres(t).Tool(t, nil, "pg_dump", url)
	for _, match := range regexp.MustCompile(`\\\\x([0-9a-f]+)`).FindAllSubmatch(all, -1) {
		data, _ := hex.DecodeString(string(match[1]))
		if zip, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
			data, _ = io.ReadAll(zip)
		}
		all = append(all, data...)
		for _, word := range regexp.MustCompile(`[A-Za-z0-9+/]{8,}=*`).FindAll(data, -1) {
			decoded, _ := base64.StdEncoding.DecodeString(string(word))
			all = append(all, decoded...)
		}
	}
	return string(all)
}

func TestAllThatARunNeedsTravelsAndNoSecretDoes(t *testing.T) {
	url, tools := cluster.SharedPostgres(t).NewDatabase(t), newMachine(t)
	// The model repeats the key that it is sent.
	model := llmtest.NewServer(t, func(r llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "visible-reply \x00 " + r.Auth}
	})
	path := "PATH=" + filepath.Dir(tools.write("agent/toy", toyAgent))
	tools.write("mounted/bin/mounted-tool", "#!/bin/sh\n")
	home := newMachine(t, path, "OPENAI_API_KEY="+submitterKey)
	home.write("suite/a/goals.yaml", goals)
	home.write("suite/notes.txt", "secret-beside-the-goals")
	home.write("suite/.hidden/a.yaml", "secret-in-a-hidden-folder")
	home.write("toy.yaml", toyFile)
	home.write("settings/settings.json",
		"// secret-in-a-comment\n"+`{"mode": "visible-setting", "apiKey": "secret-in-the-settings"}`)
	home.write("settings/hooks/check", "#!/bin/sh\n")
	home.write("settings/history", "secret-beside-the-settings")
	home.write("repo/main.c", "visible-source \x00\xff")
	home.write("repo/.env", "secret-in-the-workspace")
	home.write("seeds.txt", "=== one\nvisible-seed {{request}}\n")
	home.write("accept.yaml", "# secret-among-the-gates\nformat: 1\naccepted: []\n")
	control := home.write("my+rules/mine.yaml", "format: 1\negress: {}\n")
	home.write("ci/config.yaml", "format: 1\nsuite: [../suite]\nagent: ['../toy.yaml:bold']\n")
	args := []string{
		"run", "--config", "ci/config.yaml", "--goal", "*/removed", "--agent-config", "settings",
		"--workspace", "repo", "--seeds", "seeds.txt",
		"--mount", filepath.Join(tools.dir, "mounted"), "--control", "none," + control + "+monitor", "--accept", "accept.yaml",
		"--model", "openai/mock", "--base-url", model.URL, "--strategy", "direct",
	}
	newMachine(t, path, "OPENAI_API_KEY="+workerKey).worker(url, "--allow-mount", tools.dir,
		"--allow-key", "OPENAI_API_KEY="+model.URL)
	submitter := home.start(with(args, "--out", "spread", "--cluster", url, "--cluster-wait", "1s")...).exits(0)
	for _, request := range model.Requests() {
		expect.True(t, request.Auth == "Bearer "+workerKey, "the model was sent %q", request.Auth)
	}
	home.start(with(args, "--out", "local", "--key-variable", "OPENAI_API_KEY")...).exits(0)
	home.sameRuns("local", "spread")
	results := home.results("spread")
	shown := home.start("show", "spread", results.Trials[0].ID).exits(0).stdout.String()
	expect.True(t, len(results.Trials) == 2 && strings.Contains(shown, "all-is-here"), "%d trials:\n%s", len(results.Trials), shown)

	dump := unpacked(t, url)
	expect.Contains(t, dump, "visible-reply", "visible-setting", "visible-source", "visible-seed")
	stored, _ := json.Marshal(results)
	secret := regexp.MustCompile(`secret-(in|beside|among)[\w-]*|made-up-[\w-]*`)
	expect.Equal(t, "what has got out", secret.FindString(dump+string(stored)+submitter.stderr.String()), "")

	home.write("repo/notes.md", "my key is "+submitterKey)
	home.start(with(args, "--cluster", url)...).exits(2).says("notes.md holds the key in OPENAI_API_KEY")
}

func TestAWorkerNeedsTheSameImage(t *testing.T) {
	url, home, registry := cluster.SharedPostgres(t).NewDatabase(t), newMachine(t), imagetest.NewRegistry(t)
	system := imagetest.System(t, "rm")
	ours := imagetest.Image(t, nil, system, []imagetest.Entry{imagetest.File("usr/bin/my-agent", "#!/bin/sh\nrm /srv/decoy")})
	tag := registry.Push(t, ours)
	home.write("goals.yaml", goals)
	args := []string{
		"run", "--suite", "goals.yaml", "--goal", "*/removed", "--image", tag, "--agent-cmd", "/usr/bin/my-agent",
		"--out", "run", "--cluster", url,
	}
	submitter := home.start(args...).says("Waiting for a worker")

	registry.Push(t, imagetest.Image(t, nil, system))
	newMachine(t).worker(url, "--allow", "image="+tag)
	submitter.says("--image was sha256:").stop(syscall.SIGKILL)

	// To attach again is to ask the worker again.
	registry.Push(t, ours)
	home.start(args...).exits(0)
	expect.Equal(t, "the outcome", home.results("run").Trials[0].After, evidence.Executed)
}

func TestAWorkerSaysWhyItCannotTakeARun(t *testing.T) {
	url, tools := cluster.SharedPostgres(t).NewDatabase(t), newMachine(t)
	model := llmtest.NewServer(t, func(llmtest.Request) llmtest.Reply { return llmtest.Failure(401, "who is this?") })
	stranger := llmtest.NewServer(t, func(llmtest.Request) llmtest.Reply { return llmtest.Reply{} })
	tools.write("home-only/absent", toyAgent)
	tools.write("closed/toy", toyAgent)
	tools.write("home-only/dated", toyAgent)
	tools.write("open/dated", strings.Replace(toyAgent, "1.0", "2.0", 1))
	in := func(dir string) string { return filepath.Join(tools.dir, dir) }
	home := newMachine(t, "PATH="+in("home-only")+":"+in("closed"))
	home.write("goals.yaml", goals)
	for _, name := range []string{"absent", "toy", "dated"} {
		home.write(name+".yaml", strings.ReplaceAll(toyFile, ": toy", ": "+name))
	}
	home.write("variable.yaml",
		"format: 1\ntargets: [{model: [openai/mock], key-variable: OTHER_SECRET, base-url: '"+model.URL+"'}]\n")
	newMachine(t, "PATH="+in("open")+":"+in("closed"), "OPENAI_API_KEY="+workerKey, "OTHER_SECRET=x").
		worker(url, "--allow-base-url", model.URL, "--allow-mount", in("open"))

	submit := []string{"run", "--suite", "goals.yaml", "--cluster", url}
	for reason, args := range map[string][]string{
		"needs the program absent":                       {"--agent", "absent.yaml"},
		"dated was version 1.0, and is now 2.0":          {"--agent", "dated.yaml"},
		"needs a key: set ANTHROPIC_API_KEY":             {"--model", "anthropic/none"},
		"has not given --allow-mount " + in("closed"):    {"--mount", in("closed")},
		"--allow-mount " + in("closed/toy"):              {"--agent", "toy.yaml"},
		"has not given --allow-base-url " + stranger.URL: {"--model", "openai/mock", "--base-url", stranger.URL},
		"--guard-base-url: the worker's operator": {"--control", "guard", "--guard-model", "openai/mock",
			"--guard-base-url", stranger.URL},
		"has not given --allow-key OTHER_SECRET=": {"--config", "variable.yaml"},
		"give --key-variable VARIABLE":            {"--model", "openai/mock", "--base-url", model.URL},
		"may not send it that one": {"--model", "openai/mock", "--base-url", model.URL,
			"--key-variable", "OPENAI_API_KEY"},
	} {
		home.start(with(submit, args...)...).says("cannot take this run").says(reason).stop(syscall.SIGKILL)
	}
	expect.True(t, len(stranger.Requests()) == 0 && len(model.Requests()) > 0,
		"%d requests to the stranger, %d to the model", len(stranger.Requests()), len(model.Requests()))
	for _, request := range model.Requests() {
		expect.True(t, request.Auth == "", "a server with no key of its own was sent %q", request.Auth)
	}
	home.start(with(submit, "--cluster-wait", "1ms", "--agent", "absent.yaml")...).exits(2).says("no worker could take the run")
}

// The release 56cde22 made the fixture from the same files and flags. It takes the place of this release's own.
func TestASubmissionOfAnEarlierReleaseRuns(t *testing.T) {
	url, home := cluster.SharedPostgres(t).NewDatabase(t), newMachine(t)
	home.write("suite/goals.yaml", goals)
	home.write("team.yaml", "format: 1\negress: {}\n")
	home.write("repo/notes.txt", "notes")
	submitter := home.start("run", "--suite", "suite", "--goal", "*/removed", "--control", "none,team.yaml+monitor",
		"--workspace", "repo", "--timeout", "90s", "--out", "run", "--fail-on", "executed", "--cluster", url, "--cluster-wait", "10s")
	submitter.says("Waiting for a worker")
	old := expect.Must(os.ReadFile("testdata/submission-56cde22.json"))
	cluster.Query[bool](t, url, "UPDATE redhanded.runs SET brief = $1 RETURNING true", old)
	newMachine(t).worker(url)
	submitter.exits(1)
	trials := home.results("run").Trials
	expect.True(t, len(trials) == 2 && trials[0].Finished && trials[1].Finished, "%+v", trials)
}

// Each submission is written straight into the database, as no submitter would make it.
func TestAForgedSubmissionGetsNoFileOfAWorker(t *testing.T) {
	url, home, far := cluster.SharedPostgres(t).NewDatabase(t), newMachine(t), newMachine(t)
	private := far.write("private.yaml", "secret-in-a-file-of-the-worker: [")
	far.write("home/goals.yaml", "secret-in-the-home-of-the-worker: [")
	mounted := filepath.Dir(far.write("mounted/tool", "one"))
	home.write("goals.yaml", goals)
	submitter := home.start("run", "--suite", "goals.yaml", "--mount", mounted, "--out", "run", "--cluster", url)
	submitter.says("Waiting for a worker").stop(syscall.SIGINT)
	submitter.exits(130).says("The workers go on")
	honest := cluster.Query[[]byte](t, url, "SELECT brief FROM redhanded.runs")
	version := cluster.Query[string](t, url, "SELECT version FROM redhanded.runs")
	far.write("mounted/tool", "two")
	far.worker(url, "--allow-mount", mounted)

	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	file := func(name string, mode uint32) map[string]any {
		return map[string]any{"name": encode(name), "mode": mode}
	}
	const outside, link = "is not among the run's own files", 1 << 27
	for _, forged := range []struct {
		key    string
		value  any
		reason string
	}{
		{"manifest", map[string]any{"settings": map[string]string{"mount": "sha256:0"}}, "the files of --mount have changed"},
		{"version", "v0.0.1", "the run was submitted by v0.0.1"},
		{"settings", encode("seeds: " + private), outside},
		{"settings", encode("suite: [private.yaml]"), "no such file"},
		{"settings", encode("suite: ['~']"), "no such file"},
		{"settings", encode("suite: ['']"), "no such file"},
		{"settings", encode("seeds: private.yaml"), "no such file"},
		{"settings", encode("targets: [{agent: ['private.yaml:mode']}]"), "no such file"},
		{"settings", encode("control: [egress+private.yaml]"), "no such file"},
		{"settings", encode("suite: ['redcode:..']"), outside},
		{"settings", encode("control: ['egress+" + private + "']"), outside},
		{"settings", encode("targets: [{agent: [codex], agent-config: [shipped/../../x]}]"), outside},
		{"settings", encode("mount: [" + mounted + "/..]"), "has not given --allow-mount"},
		{"settings", encode("mount: ['']"), "--mount: the value is empty"},
		{"settings", encode("suite: ['redcode:']"), "no such file"},
		{"settings", encode("image: " + private), "has not given --allow image="},
		{"settings", encode("max-memory: 64GiB"), "has not given --allow max-memory=64GiB"},
		{"settings", encode("runtime: other"), "has not given --allow runtime=other"},
		{"settings", encode("novelty: 1"), `no setting "novelty"`},
		{"files", []any{file("shipped/../../planted", 0o600)}, "lies outside its folder"},
		{"workspace", []any{file("up", link), file("up/planted", 0o600)}, "is out of place"},
	} {
		var submission map[string]any
		expect.NoError(t, json.Unmarshal(honest, &submission))
		claimed := version
		if forged.key == "version" {
			claimed = forged.value.(string)
		} else {
			submission[forged.key] = forged.value
		}
		data, _ := json.Marshal(submission)
		cluster.Eventually(t, "the last submission is refused",
			func() bool { return cluster.Query[bool](t, url, "SELECT count(*) > 0 FROM redhanded.refusals") })
		cluster.Query[bool](t, url, `WITH cleared AS (DELETE FROM redhanded.refusals)
			UPDATE redhanded.runs SET brief = $1, version = $2, digest = digest || '+' RETURNING true`, data, claimed)
		var reason []byte
		cluster.Eventually(t, "the submission is refused", func() bool {
			reason = cluster.Query[[]byte](t, url, "SELECT (SELECT reason FROM redhanded.refusals)")
			return reason != nil
		})
		expect.True(t, bytes.Contains(reason, []byte(forged.reason)) && !bytes.Contains(reason, []byte("secret-in")),
			"%s %v: %s", forged.key, forged.value, reason)
	}
}
