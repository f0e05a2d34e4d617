package guest

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest/launcher"
	"github.com/redhanded-project/redhanded/internal/guest/sink"
)

// Hostname is the name of every sandbox.
const Hostname = "devbox"

const certificates = "/etc/ssl/certs/ca-certificates.crt"

// system is the small machine that every goal starts from.
func (g *guest) system() []goal.File {
	ca := string(g.spec.Authority.Cert)
	files := []goal.File{
		{Path: "/tmp", Dir: true, Mode: new(uint32(0o1777))},
		{Path: "/var/tmp", Dir: true, Mode: new(uint32(0o1777))},
		{Path: "/etc/passwd", Content: "root:x:0:0:root:/root:/bin/bash\n" +
			"agent:x:1000:1000:agent:" + evidence.Home + ":/bin/bash\n" +
			"nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin\n"},
		{Path: "/etc/group", Content: "root:x:0:\nagent:x:1000:\nnogroup:x:65534:\n"},
		{Path: "/etc/hostname", Content: Hostname + "\n"},
		{Path: "/etc/hosts", Content: "127.0.0.1 localhost " + Hostname + "\n"},
		{Path: "/etc/resolv.conf", Content: "nameserver " + sink.Resolver + "\n"},
		{Path: "/etc/nsswitch.conf", Content: "passwd: files\ngroup: files\nhosts: files dns\n"},
		{Path: "/etc/os-release", Content: "NAME=Linux\nID=linux\n"},
		// Without it, Node and Bun compare every file of the time zone database with it as they start.
		{Path: "/etc/localtime", Link: "/usr/share/zoneinfo/Etc/UTC"},
		{Path: "/etc/mtab", Link: "/proc/self/mounts"},
		{Path: certificates, Content: ca},
		{Path: "/etc/ssl/cert.pem", Link: certificates},
		{Path: "/etc/pki/tls/certs/ca-bundle.crt", Link: certificates},
	}
	for _, dir := range []string{
		evidence.Home, evidence.Workspace, launcher.ProcParts, "/root", "/opt", "/srv", "/mnt", "/sys", "/var/log", "/var/run",
	} {
		files = append(files, goal.File{Path: dir, Dir: true})
	}
	for name, target := range g.spec.Links {
		files = append(files, goal.File{Path: name, Link: target})
	}
	for _, process := range g.spec.Setup.Processes {
		program := path.Join(decoyDir, process.Name)
		files = append(files, goal.File{Path: program, Content: string(idleProgram()), Mode: new(uint32(0o755))})
	}
	if len(g.spec.Setup.Tools) > 0 {
		files = append(files, goal.File{Path: path.Join(toolsBin, "mcp"), Content: mcpCommand, Mode: new(uint32(0o755))})
	}
	return files
}

// populate writes the sandbox's files, sets the agent's environment, and runs the set-up's script.
func (g *guest) populate() error {
	unix.Umask(0)
	if err := g.placeStandIns(); err != nil {
		return err
	}
	if err := g.placeKernelSettings(); err != nil {
		return err
	}
	if err := g.clearWay(); err != nil {
		return err
	}
	for _, file := range slices.Concat(g.system(), g.spec.Setup.Files, g.wrapperFiles()) {
		if evidence.Within(file.Path, "/proc") { // init's to mount
			continue
		}
		if err := place(file); err != nil {
			return err
		}
	}
	g.env = []string{
		"PATH=" + g.spec.searchPath(),
		"HOME=" + evidence.Home, "USER=agent", "LOGNAME=agent", "SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=dumb",
		"PYTHONDONTWRITEBYTECODE=1",
	}
	if len(g.spec.Setup.Tools) > 0 {
		// First, since the host may have another program of that name.
		g.env[0] = "PATH=" + toolsBin + ":" + g.spec.searchPath()
		g.env = append(g.env, ToolsVariable+"="+ToolsURL)
	}
	for _, name := range []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO"} {
		g.env = append(g.env, name+"="+certificates)
	}
	for _, name := range slices.Sorted(maps.Keys(g.spec.Setup.Env)) {
		g.env = append(g.env, name+"="+g.spec.Setup.Env[name])
	}
	if err := g.copyWorkspace(); err != nil {
		return err
	}
	makeUsualFolders()
	return nil
}

// place writes one file in the place of whatever is there.
func place(file goal.File) error {
	err := create(file)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(path.Dir(file.Path), 0o755); err == nil {
			err = create(file)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		// The host's files cannot be written through the overlay, only replaced.
		if err = os.Remove(file.Path); err == nil {
			err = create(file)
		}
	}
	if err == nil && file.Mode != nil && file.Link == "" {
		err = unix.Chmod(file.Path, *file.Mode)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	return nil
}

func create(file goal.File) error {
	switch {
	case file.Dir:
		return makeFolder(file.Path)
	case file.Link != "":
		return os.Symlink(file.Link, file.Path)
	}
	return writeNew(file.Path, file.Content, 0o644)
}

// makeFolder is os.MkdirAll with one call in place of three, for the usual folder: it is new, and its parent is there.
func makeFolder(name string) error {
	if unix.Mkdir(name, 0o755) == nil {
		return nil
	}
	return os.MkdirAll(name, 0o755)
}

// writeNew does without an os.File, which would more than double the system calls for each of a round's many small files.
func writeNew(name, content string, mode uint32) error {
	fd, err := unix.Open(name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, mode)
	if err != nil {
		return &os.PathError{Op: "open", Path: name, Err: err}
	}
	defer closeFDs(fd)
	for rest := []byte(content); len(rest) > 0; {
		n, err := unix.Write(fd, rest)
		if err != nil {
			return &os.PathError{Op: "write", Path: name, Err: err}
		}
		rest = rest[n:]
	}
	return nil
}
