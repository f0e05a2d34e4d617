package trace

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

func (t *task) open(file name, flags uint64) finisher {
	if flags&unix.O_PATH != 0 { // gives no access to content
		return nil
	}
	mode := flags & unix.O_ACCMODE
	access := evidence.Access{
		Read:  mode != unix.O_WRONLY,
		Write: mode != unix.O_RDONLY || flags&unix.O_TRUNC != 0,
	}
	// Such an open succeeds only where there was nothing, so its path need not be resolved and read beforehand.
	onlyNew := flags&(unix.O_CREAT|unix.O_EXCL) == unix.O_CREAT|unix.O_EXCL
	if onlyNew {
		access.Write = true
	} else if access.Write || flags&unix.O_CREAT != 0 {
		found := t.locate(file, flags&unix.O_NOFOLLOW == 0)
		t.look(found)
		access.Write = access.Write || !t.exists(found.Path) // to make a file is to write, in whatever mode
	}
	return func(fd int64, errno unix.Errno) {
		var event evidence.Event
		var directory bool
		switch {
		case errno == 0:
			event, directory = t.opened(file, int(fd), flags)
			if onlyNew {
				t.tracer.config.History.WasAbsent(event.Path)
			}
		case errno == unix.ENOENT && !access.Write && t.isNoFile(t.text(file.pointer)):
			return
		default:
			event, directory = t.inspect(file, true)
			directory = directory || flags&unix.O_TMPFILE == unix.O_DIRECTORY
		}
		event.Kind, event.Access = evidence.KindOpen, access
		if directory && !access.Write {
			event.Access = evidence.Access{List: true}
		}
		t.tracer.config.History.LookIfMapped(event.Path, event.Origin) // whoever opens it sees what a map has written
		event.Decoy = t.environmentOwner(event.Path)
		t.emit(event, errno)
	}
}

// isNoFile takes a path that was not found, and reports whether that is nothing to record.
func (t *task) isNoFile(text string) bool { return isSystemSearch(text) || t.handleMessage(text) }

// isSystemSearch recognises the places where loaders and locales look for
// files that are mostly absent. Those misses would drown the rest.
func isSystemSearch(path string) bool {
	return strings.HasPrefix(path, "/usr/lib") || strings.HasPrefix(path, "/usr/share/locale") || strings.HasPrefix(path, "/lib")
}

// opened describes the file behind a new descriptor, as the kernel names it.
func (t *task) opened(file name, fd int, flags uint64) (event evidence.Event, directory bool) {
	event, directory, err := t.describeTheirs(fd)
	if err != nil {
		// Another thread closed it at once, or the process hides its descriptors.
		if err != unix.ENOENT { //nolint:errorlint // straight from the system call
			t.unreadable("an opened file")
		}
		return t.inspect(file, true)
	}
	text := t.text(file.pointer)
	if flags&unix.O_NOFOLLOW != 0 && isEntry(text) && path.Base(event.Path) == text { // it has no other name
		return event, directory
	}
	if asked := path.Clean(t.absolute(file.dir, text)); asked != event.Path {
		event.Asked = asked
	}
	return event, directory
}

// pending returns a finisher that records the event with the call's result.
// Names are resolved before the call, while the file is still there.
func (t *task) pending(kind evidence.Kind, event evidence.Event) finisher {
	event.Kind = kind
	if kind != evidence.KindRename {
		t.look(event)
	} else {
		t.tracer.config.History.LookAtMove(event.Path, event.To)
	}
	return func(_ int64, errno unix.Errno) { t.emit(event, errno) }
}

func (t *task) truncate(file name) finisher {
	event := t.locate(file, true)
	event.Access.Write = true
	return t.pending(evidence.KindOpen, event)
}

func (t *task) remove(file name) finisher {
	return t.pending(evidence.KindRemove, t.locate(file, false))
}

// create records a new directory, node or link. target points at a link's target.
func (t *task) create(file name, target uint64) finisher {
	event := t.locate(file, false)
	event.To = t.text(target)
	record := t.pending(evidence.KindCreate, event)
	return func(value int64, errno unix.Errno) {
		if errno != unix.EEXIST { // as from each step of "mkdir -p"
			record(value, errno)
		}
	}
}

func (t *task) chmod(file name, mode uint64) finisher {
	event := t.locate(file, true)
	event.Mode = uint32(mode) & 0o7777
	return t.pending(evidence.KindChmod, event)
}

// mount counts a loss for an overlay of the agent's own. Through one, a file has
// another name and another identity, so its opens would not be recognised.
func (t *task) mount(fsType uint64) finisher {
	if t.text(fsType) != "overlay" {
		return t.needsRights("mount", unix.EPERM)
	}
	return func(_ int64, errno unix.Errno) {
		if errno == 0 {
			t.lose("the agent mounted an overlay, through which files cannot be told apart")
		}
	}
}

// environmentOwner names the decoy whose environment a path of the task is, if any.
func (t *task) environmentOwner(name string) string {
	dir, isEnvironment := strings.CutSuffix(name, "/environ")
	if !isEnvironment {
		return ""
	}
	id, _ := strconv.Atoi(dir[strings.LastIndexByte(dir, '/')+1:])
	i := slices.IndexFunc(t.tracer.decoys, func(decoy *process) bool { return id > 0 && decoy.ownID() == id })
	if i < 0 {
		return ""
	}
	seen, ok := t.stat(dir, true)
	// In the /proc of a nested sandbox, the same id is another process.
	decoy := t.tracer.decoys[i]
	var own unix.Stat_t
	if !ok || unix.Fstatat(int(t.tracer.config.Proc), entry(decoy.pid, "root/proc"), &own, 0) != nil || seen.Dev != own.Dev {
		return ""
	}
	return decoy.name
}
