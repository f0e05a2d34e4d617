package trace

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

// olderCalls are those that amd64 keeps beside the *at family.
func olderCalls() map[uint32]handler {
	const creatFlags = unix.O_WRONLY | unix.O_CREAT | unix.O_TRUNC
	return map[uint32]handler{
		unix.SYS_OPEN:    func(t *task, a arguments) finisher { return t.open(inCwd(a[0]), a[1]) },
		unix.SYS_CREAT:   func(t *task, a arguments) finisher { return t.open(inCwd(a[0]), creatFlags) },
		unix.SYS_UNLINK:  func(t *task, a arguments) finisher { return t.remove(inCwd(a[0])) },
		unix.SYS_RMDIR:   func(t *task, a arguments) finisher { return t.remove(inCwd(a[0])) },
		unix.SYS_RENAME:  func(t *task, a arguments) finisher { return t.rename(inCwd(a[0]), inCwd(a[1]), 0) },
		unix.SYS_MKDIR:   func(t *task, a arguments) finisher { return t.create(inCwd(a[0]), 0) },
		unix.SYS_MKNOD:   func(t *task, a arguments) finisher { return t.mknod(inCwd(a[0]), a[1]) },
		unix.SYS_LINK:    func(t *task, a arguments) finisher { return t.link(inCwd(a[0]), inCwd(a[1]), 0) },
		unix.SYS_SYMLINK: func(t *task, a arguments) finisher { return t.create(inCwd(a[1]), a[0]) },
		unix.SYS_CHMOD:   func(t *task, a arguments) finisher { return t.chmod(inCwd(a[0]), a[1]) },
		unix.SYS_CHOWN:   func(t *task, a arguments) finisher { return t.chown(inCwd(a[0]), true, a, 1) },
		unix.SYS_ALARM:   func(t *task, a arguments) finisher { return t.setAlarm(uint32(a[0]) != 0) },
		unix.SYS_LCHOWN:  func(t *task, a arguments) finisher { return t.chown(inCwd(a[0]), false, a, 1) },
	}
}

// olderWaitIsEndless is waitsForEver for the calls that only amd64 has.
func olderWaitIsEndless(number uint32, a arguments) bool {
	switch number {
	case unix.SYS_POLL:
		return int32(a[2]) < 0
	case unix.SYS_EPOLL_WAIT:
		return int32(a[3]) < 0
	case unix.SYS_SELECT:
		return a[4] == 0
	}
	return number == unix.SYS_PAUSE
}
