package trace

import (
	"encoding/binary"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// The agent's user namespace has one user and one group. So that sudo and su
// work all the same, the tracer keeps the ids that a process is said to have,
// and answers the calls about them. The kernel's ids and rights never change.

// unchanged is the id -1, which asks that an id be left as it is.
const unchanged = ^uint32(0)

// ids holds a real, an effective and a saved id.
type ids [3]uint32

// An identity is who a process is said to be. It is never changed, so children share it.
type identity [2]ids

// The places in an identity, and in its ids.
const (
	user, group       = 0, 1
	actual, effective = 0, 1
)

func (p *process) isRoot() bool { return p.identity != nil && p.identity[user][effective] == 0 }

// identityCalls are the calls that read and set ids.
func identityCalls() map[uint32]handler {
	table := map[uint32]handler{
		unix.SYS_SETGROUPS: func(t *task, _ arguments) finisher {
			if t.process.isRoot() {
				t.answer(0)
			}
			return nil
		},
	}
	for of, calls := range [2]struct{ get, getEffective, getAll, set, setBoth, setAll uint32 }{
		user:  {unix.SYS_GETUID, unix.SYS_GETEUID, unix.SYS_GETRESUID, unix.SYS_SETUID, unix.SYS_SETREUID, unix.SYS_SETRESUID},
		group: {unix.SYS_GETGID, unix.SYS_GETEGID, unix.SYS_GETRESGID, unix.SYS_SETGID, unix.SYS_SETREGID, unix.SYS_SETRESGID},
	} {
		table[calls.get] = func(t *task, _ arguments) finisher { return t.getID(of, actual) }
		table[calls.getEffective] = func(t *task, _ arguments) finisher { return t.getID(of, effective) }
		table[calls.getAll] = func(t *task, a arguments) finisher { return t.getIDs(of, a) }
		table[calls.set] = func(t *task, a arguments) finisher {
			if t.process.isRoot() {
				return t.setIDs(of, ids{uint32(a[0]), uint32(a[0]), uint32(a[0])})
			}
			return t.setIDs(of, ids{unchanged, uint32(a[0]), unchanged})
		}
		table[calls.setBoth] = func(t *task, a arguments) finisher {
			if uint32(a[0]) != unchanged {
				return t.setIDs(of, ids{uint32(a[0]), uint32(a[1]), uint32(a[1])})
			}
			return t.setIDs(of, ids{unchanged, uint32(a[1]), unchanged})
		}
		table[calls.setAll] = func(t *task, a arguments) finisher {
			return t.setIDs(of, ids{uint32(a[0]), uint32(a[1]), uint32(a[2])})
		}
	}
	return table
}

// answer gives the pending call a result without running it. If that fails, the task has been killed.
func (t *task) answer(value uint64) { _ = t.skipCall(value) }

func failure(errno unix.Errno) uint64 { return -uint64(errno) }

func (t *task) getID(of, which int) finisher {
	if who := t.process.identity; who != nil {
		t.answer(uint64(who[of][which]))
	}
	return nil
}

func (t *task) getIDs(of int, pointers arguments) finisher {
	who := t.process.identity
	if who == nil {
		return nil
	}
	for i, id := range who[of] {
		data := binary.NativeEndian.AppendUint32(nil, id)
		local, remote := unix.Iovec{Base: &data[0], Len: 4}, unix.RemoteIovec{Base: uintptr(pointers[i]), Len: 4}
		if _, err := unix.ProcessVMWritev(t.tid, []unix.Iovec{local}, []unix.RemoteIovec{remote}, 0); err != nil {
			t.answer(failure(unix.EFAULT))
			return nil
		}
	}
	t.answer(0)
	return nil
}

// setIDs keeps the kernel's rule: root takes any id, and others only one that they have.
func (t *task) setIDs(of int, wanted ids) finisher {
	p := t.process
	if p.identity == nil {
		return t.needsRights("change of user or group", unix.EINVAL)
	}
	next := *p.identity
	for i, id := range wanted {
		switch {
		case id == unchanged:
		case p.isRoot() || slices.Contains(p.identity[of][:], id):
			next[of][i] = id
		default:
			t.answer(failure(unix.EPERM))
			return nil
		}
	}
	p.identity = &next
	t.answer(0)
	return nil
}

// chown records the owner that is asked for, whose ids are the arguments from first on. The kernel is
// asked to leave both as they are. It still finds the file, refuses a read-only mount, and clears the set-id bits.
func (t *task) chown(file name, follow bool, a arguments, first int) finisher {
	event := t.locate(file, follow)
	event.Owner = &evidence.Owner{User: int32(a[first]), Group: int32(a[first+1])}
	// An error means that the task has been killed.
	_ = t.setArguments(first, uint64(unchanged), uint64(unchanged))
	t.undo = append(t.undo, func() { _ = t.setArguments(first, a[first], a[first+1]) })
	return t.pending(evidence.KindChown, event)
}
