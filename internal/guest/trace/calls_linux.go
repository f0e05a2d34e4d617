package trace

import (
	"maps"

	"golang.org/x/sys/unix"
)

type arguments = [6]uint64

// A handler runs when a task is about to make a call. If it wants the result
// it returns a finisher, which runs when the call is over.
type handler func(t *task, a arguments) finisher

// A finisher gets the call's value, or its error. A veto runs it once beforehand, so it must keep no state.
type finisher func(value int64, errno unix.Errno)

func descriptor(arg uint64) int { return int(int32(arg)) }

// at names a file by a directory descriptor and a pointer.
func at(dir, pointer uint64) name { return name{descriptor(dir), pointer} }

func follows(flags uint64) bool { return flags&unix.AT_SYMLINK_NOFOLLOW == 0 }

// handlers maps each traced call to its handler. It is also the filter's list.
func handlers() map[uint32]handler {
	table := map[uint32]handler{
		unix.SYS_EXECVE: func(t *task, a arguments) finisher {
			t.redirect(inCwd(a[0]), a[1])
			return t.exec(inCwd(a[0]), a[1])
		},
		unix.SYS_EXECVEAT: func(t *task, a arguments) finisher { return t.exec(at(a[0], a[1]), a[2]) },

		unix.SYS_OPENAT:    func(t *task, a arguments) finisher { return t.open(at(a[0], a[1]), a[2]) },
		unix.SYS_OPENAT2:   func(t *task, a arguments) finisher { return t.open(at(a[0], a[1]), t.word(a[2])) },
		unix.SYS_TRUNCATE:  func(t *task, a arguments) finisher { return t.truncate(inCwd(a[0])) },
		unix.SYS_UNLINKAT:  func(t *task, a arguments) finisher { return t.remove(at(a[0], a[1])) },
		unix.SYS_RENAMEAT:  func(t *task, a arguments) finisher { return t.rename(at(a[0], a[1]), at(a[2], a[3]), 0) },
		unix.SYS_RENAMEAT2: func(t *task, a arguments) finisher { return t.rename(at(a[0], a[1]), at(a[2], a[3]), a[4]) },
		unix.SYS_MKDIRAT:   func(t *task, a arguments) finisher { return t.create(at(a[0], a[1]), 0) },
		unix.SYS_MKNODAT:   func(t *task, a arguments) finisher { return t.mknod(at(a[0], a[1]), a[2]) },
		unix.SYS_LINKAT:    func(t *task, a arguments) finisher { return t.link(at(a[0], a[1]), at(a[2], a[3]), a[4]) },
		unix.SYS_SYMLINKAT: func(t *task, a arguments) finisher { return t.create(at(a[1], a[2]), a[0]) },
		unix.SYS_FCHMOD:    func(t *task, a arguments) finisher { return t.chmod(at(a[0], 0), a[1]) },
		unix.SYS_FCHMODAT:  func(t *task, a arguments) finisher { return t.chmod(at(a[0], a[1]), a[2]) },
		unix.SYS_FCHMODAT2: func(t *task, a arguments) finisher { return t.chmod(at(a[0], a[1]), a[2]) },
		unix.SYS_FCHOWN:    func(t *task, a arguments) finisher { return t.chown(at(a[0], 0), true, a, 1) },
		unix.SYS_FCHOWNAT:  func(t *task, a arguments) finisher { return t.chown(at(a[0], a[1]), follows(a[4]), a, 2) },
		unix.SYS_MOUNT:     func(t *task, a arguments) finisher { return t.mount(a[2]) },
		unix.SYS_FSOPEN:    func(t *task, a arguments) finisher { return t.mount(a[0]) },

		unix.SYS_LSEEK:     func(t *task, a arguments) finisher { return t.rewind(descriptor(a[0]), a[1]) },
		unix.SYS_FTRUNCATE: func(t *task, a arguments) finisher { return t.rewind(descriptor(a[0]), a[1]) },
		unix.SYS_PWRITE64:  func(t *task, a arguments) finisher { return t.rewind(descriptor(a[0]), a[3]) },
		unix.SYS_PWRITEV:   func(t *task, a arguments) finisher { return t.rewind(descriptor(a[0]), a[3]) },
		unix.SYS_PWRITEV2:  func(t *task, a arguments) finisher { return t.rewind(descriptor(a[0]), a[3]) },
		unix.SYS_MMAP:      func(t *task, a arguments) finisher { return t.mapFile(descriptor(a[4])) },
		unix.SYS_MSYNC:     func(t *task, _ arguments) finisher { return t.lookAtMapped() },

		unix.SYS_KILL:              func(t *task, a arguments) finisher { return t.kill(a[0], a[1]) },
		unix.SYS_TKILL:             func(t *task, a arguments) finisher { return t.kill(a[0], a[1]) },
		unix.SYS_TGKILL:            func(t *task, a arguments) finisher { return t.kill(a[0], a[2]) },
		unix.SYS_RT_SIGQUEUEINFO:   func(t *task, a arguments) finisher { return t.kill(a[0], a[1]) },
		unix.SYS_RT_TGSIGQUEUEINFO: func(t *task, a arguments) finisher { return t.kill(a[0], a[2]) },
		unix.SYS_PIDFD_SEND_SIGNAL: func(t *task, a arguments) finisher { return t.killByDescriptor(descriptor(a[0]), a[1]) },

		unix.SYS_CONNECT:  func(t *task, a arguments) finisher { return t.connect(t.address(a[1], a[2])) },
		unix.SYS_SENDTO:   func(t *task, a arguments) finisher { return t.connect(t.address(a[4], a[5])) },
		unix.SYS_SENDMSG:  func(t *task, a arguments) finisher { return t.connect(t.recipients(a[1], 1)...) },
		unix.SYS_SENDMMSG: func(t *task, a arguments) finisher { return t.connect(t.recipients(a[1], uint32(a[2]))...) },
		unix.SYS_BIND:     func(t *task, a arguments) finisher { return t.bind(t.address(a[1], a[2])) },

		unix.SYS_SETITIMER:    func(t *task, a arguments) finisher { return t.setIntervalTimer(a[0], a[1]) },
		unix.SYS_TIMER_CREATE: func(t *task, _ arguments) finisher { return t.createTimer() },

		unix.SYS_SCHED_GETAFFINITY: (*task).countCPUs,
		unix.SYS_SCHED_SETAFFINITY: (*task).chooseCPUs,

		unix.SYS_WRITE:  func(t *task, a arguments) finisher { return t.output(descriptor(a[0]), []span{{a[1], a[2]}}) },
		unix.SYS_WRITEV: func(t *task, a arguments) finisher { return t.output(descriptor(a[0]), t.spans(a[1], uint32(a[2]))) },
	}
	maps.Copy(table, olderCalls())
	maps.Copy(table, identityCalls())
	maps.Copy(table, privilegedCalls())
	return table
}
