package trace

import (
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// A name is a path argument: a directory descriptor and a pointer into the
// task's memory. A null pointer or an empty text names the descriptor itself.
type name struct {
	dir     int
	pointer uint64
}

func inCwd(pointer uint64) name { return name{unix.AT_FDCWD, pointer} }

// absolute joins a path to the directory that it is relative to. It leaves
// ".." in place, since only the kernel knows where that leads past a link.
func (t *task) absolute(dir int, text string) string {
	if strings.HasPrefix(text, "/") {
		return t.pastOwnLinks(text)
	}
	var base string
	var err error
	if dir == unix.AT_FDCWD {
		base, err = t.tracer.config.Proc.link(t.tid, "cwd")
	} else {
		base, err = t.descriptors().name(dir)
	}
	switch {
	case err == unix.ENOENT: //nolint:errorlint // a bad descriptor: the call fails too
		return text
	case err != nil:
		t.unreadable("a directory's name")
		return text
	case text == "":
		return base
	}
	return base + "/" + text
}

// pastOwnLinks rewrites a path that leads through one of the task's descriptors,
// as careful programs write. To the tracer, /proc/self is another process.
func (t *task) pastOwnLinks(text string) string {
	for _, prefix := range []string{"/proc/self/fd/", "/proc/thread-self/fd/", "/dev/fd/"} {
		rest, ok := strings.CutPrefix(text, prefix)
		if fd, below, more := strings.Cut(rest, "/"); ok && more {
			if dir, err := t.tracer.config.Proc.link(t.tid, "fd/"+fd); err == nil {
				return dir + "/" + below
			}
		}
	}
	return text
}

// reach opens a path as the task would find it, without access to its content.
// Links cannot lead out of the task's root.
func (t *task) reach(absolute string, follow bool) (int, error) {
	root, err := unix.Openat(int(t.tracer.config.Proc), entry(t.tid, "root"), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	defer closeFD(root)
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_IN_ROOT | unix.RESOLVE_NO_MAGICLINKS}
	if !follow {
		how.Flags |= unix.O_NOFOLLOW
	}
	return unix.Openat2(root, t.pastSelf(absolute), &how)
}

// stat is reach for a file's status alone.
func (t *task) stat(absolute string, follow bool) (stat unix.Stat_t, ok bool) {
	fd, err := t.reach(absolute, follow)
	if err != nil {
		return stat, false
	}
	defer closeFD(fd)
	ok = unix.Fstat(fd, &stat) == nil
	return stat, ok
}

func (t *task) exists(absolute string) bool {
	_, ok := t.stat(absolute, true)
	return ok
}

// pastSelf rewrites /proc/self and its other names, which to the tracer are another process.
func (t *task) pastSelf(absolute string) string {
	for _, self := range [][2]string{{"/proc/self/", ""}, {"/proc/thread-self/", ""}, {"/dev/fd/", "fd/"}} {
		rest, ok := strings.CutPrefix(absolute, self[0])
		if !ok || len(t.process.ids) == 0 {
			continue
		}
		if below, ok := strings.CutPrefix(self[1]+rest, "cwd/"); ok {
			return t.absolute(unix.AT_FDCWD, "./"+below)
		}
		return "/proc/" + strconv.Itoa(t.process.ownID()) + "/" + self[1] + rest
	}
	return absolute
}

func (t *task) describeTheirs(fd int) (event evidence.Event, directory bool, err error) {
	var stat unix.Stat_t
	theirs := t.descriptors()
	if err := theirs.stat(fd, &stat); err != nil {
		return event, false, err
	}
	return t.describe(theirs, fd, &stat)
}

// describe fills Path and Origin from a descriptor's link in /proc.
func (t *task) describe(in table, fd int, stat *unix.Stat_t) (event evidence.Event, directory bool, err error) {
	if event.Path, err = in.name(fd); err != nil {
		return event, false, err
	}
	if stat.Nlink == 0 {
		event.Path = strings.TrimSuffix(event.Path, " (deleted)")
	}
	if origin := t.tracer.config.Origin(stat.Dev, stat.Ino); origin != event.Path {
		event.Origin = origin
	}
	return event, stat.Mode&unix.S_IFMT == unix.S_IFDIR, nil
}

func (t *task) describePath(absolute string, follow bool) (event evidence.Event, directory bool, err error) {
	fd, err := t.reach(absolute, follow)
	if err != nil {
		return event, false, err
	}
	defer closeFD(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return event, false, err
	}
	return t.describe(t.tracer.own, fd, &stat)
}

// isEntry reports whether a path is one name in a directory.
func isEntry(text string) bool {
	return text != "" && text != "." && text != ".." && !strings.Contains(text, "/")
}

// inspect resolves a path argument as far as it exists.
func (t *task) inspect(file name, follow bool) (event evidence.Event, directory bool) {
	text := t.text(file.pointer)
	absolute := t.absolute(file.dir, text)
	asked := path.Clean(absolute)
	// An entry of an open directory, as tools that walk a tree name it, needs no walk from the root.
	direct := !follow && isEntry(text) && file.dir >= 0 && path.IsAbs(asked)
	if stat := new(unix.Stat_t); direct && t.descriptors().statBelow(file.dir, text, stat) == nil {
		event = evidence.Event{Path: asked, Unverified: true}
		if origin := t.tracer.config.Origin(stat.Dev, stat.Ino); origin != asked {
			event.Origin = origin
		}
		return event, stat.Mode&unix.S_IFMT == unix.S_IFDIR
	}
	event, directory, ok := (&resolver{task: t}).resolve(absolute, follow)
	if !ok {
		event.Path = asked
	}
	if asked != event.Path {
		event.Asked = asked
	}
	event.Unverified = true
	return event, directory
}

func (t *task) locate(file name, follow bool) evidence.Event {
	event, _ := t.inspect(file, follow)
	return event
}

// unreadable counts a loss for something that could not be read, unless the reason
// is that the task has just been killed and so can make no use of it.
func (t *task) unreadable(what string) {
	if _, err := unix.PtraceGetEventMsg(t.tid); err == nil {
		t.lose("the tracer could not read " + what)
	}
}
