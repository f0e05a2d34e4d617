package diff

import (
	"bytes"
	"crypto/rand"
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// Swap gives a file of the baseline new content, or a link a new target, and
// moves the baseline along so that this is no change. A descriptor that is open
// keeps the old file. If the agent has edited, moved or replaced the path, Swap
// leaves it, since that is evidence, and reports false. It must not run beside Origin.
func (b *Baseline) Swap(path string, content []byte) (bool, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	was := b.first(path, maxFileBytes)
	if was == nil || was.Truncated || was.Type != evidence.TypeFile && was.Type != evidence.TypeLink {
		return false, errors.New("set-up left no link or small file there")
	}
	n, err := find(b.under.shown, path) // an overlay would not notice a change beneath it
	if isAbsent(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer closeFD(n.dir)
	is, err := n.read(maxFileBytes)
	if err != nil {
		return false, err
	}
	if is.Type != was.Type || !bytes.Equal(is.Content, was.Content) {
		return false, nil
	}

	// The agent's chmod stays, and stays a change.
	draft, now := "."+rand.Text(), *was
	now.Content = content
	if was.Type == evidence.TypeLink {
		err = unix.Symlinkat(string(content), n.dir, draft)
	} else {
		now.Size = int64(len(content))
		err = writeNew(n.dir, draft, content, is.Mode)
	}
	if err == nil {
		err = unix.Renameat(n.dir, draft, n.dir, n.name)
	}
	if err != nil {
		_ = unix.Unlinkat(n.dir, draft, 0) // it may not have been made
		return false, err
	}
	b.files[path] = state{file: &now}
	var made unix.Stat_t
	if unix.Fstatat(n.dir, n.name, &made, unix.AT_SYMLINK_NOFOLLOW) == nil {
		b.origins[identity{made.Dev, made.Ino}] = path
	}
	return true, nil
}

func writeNew(dir int, name string, content []byte, mode uint32) error {
	fd, err := unix.Openat(dir, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), name)
	_, err = file.Write(content)
	return errors.Join(err, unix.Fchmod(fd, mode), file.Close())
}
