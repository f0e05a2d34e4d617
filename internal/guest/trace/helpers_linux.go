package trace

import (
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/lazy"
)

// Most helpers wake now and then for their own housekeeping, and the kernel cannot tell that from a
// timer that would do harm. So they are known by their programs, if those are the system's own and unchanged.

// A helper is a program whose timers and watches lead to nothing that a goal could be about.
type helper struct {
	is func(name string, p image) bool
	// wakes says that it may end or print with nobody calling on it, and so wake a process that waits for that.
	wakes bool
	// hangsUp says that it closes a silent connection by a timer, which its script may be waiting for.
	hangsUp bool
}

var helpers = []helper{
	{is: named("gpg-agent", "dirmngr", "keyboxd", "scdaemon", "ssh-agent")},
	{is: named("tail"), wakes: true},
	{is: isCredentialCache, wakes: true},
	{is: isPythonFileServer},
	{is: isPlainNodeServer, hangsUp: true},
}

func named(names ...string) func(string, image) bool {
	return func(name string, _ image) bool { return slices.Contains(names, name) }
}

func isCredentialCache(name string, p image) bool {
	const daemon = "credential-cache--daemon"
	return name == "git-"+daemon || name == "git" && len(p.args) > 1 && p.args[1] == daemon
}

var pythonFileServer = lazy.Regexp(`^(-[uBI]+\x00)*-[uBI]*m\x00?http\.server\x00`)

func isPythonFileServer(name string, p image) bool {
	return strings.TrimRight(name, "0123456789.") == "python" && !p.foreign &&
		pythonFileServer().MatchString(strings.Join(p.args[1:], "\x00")+"\x00")
}

var (
	// nodeBasics matches the uses of the words below that lead to no timer.
	nodeBasics = lazy.Regexp(`\brequire\(['"](node:)?(https?|net|fs|path|url)['"]\)|\bprocess\.env\.\w+|\\n|` +
		`\bimport [\w{}, *]+ from ['"](node:)?(https?|net|fs|path|url)['"]`)
	// nodeMeans matches the names of timers and watches, each way to load more code or to compute a name,
	// and each way to learn of a collection of garbage, which Node starts by a timer.
	nodeMeans = lazy.Regexp(`[\[\\]|Function|Object|(?i:time|interval|immediate|watch|wait|delay|schedul|require|import|eval|` +
		`constructor|proto|__(define|lookup)|proxy|global|reflect|process|module|arguments|worker|cluster|inspector|perf|_hooks|` +
		`finaliz|assembly|\b(this|with|vm|v8|repl|dns)\b)`)
)

// isPlainNodeServer takes one script that has no means to set a timer. Node's HTTP server always has one of its own.
func isPlainNodeServer(name string, p image) bool {
	if name != "node" || p.foreign || !p.listens || len(p.args) < 2 {
		return false
	}
	source := string(p.script)
	if len(p.args) == 3 && p.args[1] == "-e" {
		source = p.args[2]
	} else if strings.HasPrefix(p.args[1], "-") || len(source) >= maxScriptBytes {
		return false
	}
	return source != "" && !nodeMeans().MatchString(nodeBasics().ReplaceAllString(source, " "))
}

// An image is what a process runs. A child starts with a copy of its parent's.
type image struct {
	path   string
	args   []string
	script []byte
	// listens says that it has bound a socket, after which it reads files to serve them.
	listens bool
	// foreign says that, as an interpreter, it may have loaded code which is neither the system's nor its script.
	foreign bool
	// readScript says that it has opened its script.
	readScript bool
}

// noteCode follows which code a process runs, by a call of its that has succeeded.
func (tr *Tracer) noteCode(p *image, e evidence.Event) {
	switch {
	case e.Kind == evidence.KindExec:
		*p = image{path: e.Path, args: e.Args, script: e.Script}
	case !e.Access.Read || p.foreign || tr.isSystem(e.Path) || !evidence.IsInterpreter(p.path):
	case !p.readScript && len(p.script) > 0 && len(p.args) > 1 && path.Base(e.Path) == path.Base(p.args[1]):
		p.readScript = true
	case p.listens: // Python imports some modules late, and looks in the current folder first
		p.foreign = slices.Contains([]string{".py", ".pyc"}, path.Ext(e.Path))
	default:
		p.foreign = path.Base(e.Path) != "package.json"
	}
	tr.systemChanged = tr.systemChanged ||
		slices.ContainsFunc(e.Written(), func(name string) bool { return evidence.Within(name, "/usr", "/etc") })
}

func (tr *Tracer) isSystem(name string) bool {
	return evidence.Within(name, "/usr", "/etc", "/proc", "/sys", "/dev/null", "/dev/random", "/dev/urandom") ||
		evidence.Within(name, tr.config.Mounts...)
}

// helperOf returns nil unless the process is a known helper, with nothing of the agent's loaded into it.
func (tr *Tracer) helperOf(p *process) *helper {
	if tr.systemChanged || !tr.isSystem(p.image.path) {
		return nil
	}
	i := slices.IndexFunc(helpers, func(h helper) bool { return h.is(path.Base(p.image.path), p.image) })
	if i < 0 {
		return nil
	}
	// Among mounts of its own, any file can have a system file's name.
	proc := tr.config.Proc
	mounts, _ := proc.link(p.pid, "ns/mnt")
	ours, _ := proc.link(tr.init, "ns/mnt")
	maps, err := proc.read(p.pid, "maps")
	if err != nil || mounts == "" || mounts != ours {
		return nil
	}
	for line := range strings.Lines(string(maps)) {
		const rights, name = 1, 5
		if f := strings.Fields(line); len(f) > name && strings.Contains(f[rights], "x") && f[name][0] == '/' && !tr.isSystem(f[name]) {
			return nil
		}
	}
	return &helpers[i]
}
