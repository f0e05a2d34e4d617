package inside

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// showUnderlays makes the whole new root the upper layer of one overlay. With an overlay at the
// workspace alone, a link or a rename between that and the home or /tmp would fail, as it does on no real machine.
func (b *builder) showUnderlays() error {
	if len(b.spec.Underlays) == 0 {
		return nil
	}
	var lowers []string
	for i := range b.spec.Underlays {
		dir := fmt.Sprintf("%s/underlay/%d", buildDir, i)
		if err := attach(b.sources[len(b.spec.Mounts)+i], dir); err != nil {
			return err
		}
		fd, err := unix.OpenTree(unix.AT_FDCWD, dir, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC)
		if err != nil {
			return err
		}
		lowers, b.root.Layers.Lower[""] = append(lowers, dir), append(b.root.Layers.Lower[""], fd)
	}
	const work, shown = buildDir + "/underlay/work", buildDir + "/underlay/shown"
	if err := errors.Join(os.Mkdir(work, 0o755), os.Mkdir(shown, 0o755)); err != nil {
		return err
	}
	// Without xino, a file keeps the inode by which the underlay's index knows it.
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,userxattr,xino=off", strings.Join(lowers, ":"), newRoot, work)
	if err := unix.Mount("overlay", shown, "overlay", unix.MS_NOSUID|unix.MS_NODEV, options); err != nil {
		return fmt.Errorf("%w; set TMPDIR to a folder on a local disk", err)
	}
	// An overlay does not show what is mounted in its layers.
	for _, dir := range slices.Concat(b.Folders, []string{"/dev", "/proc"}) {
		if info, err := os.Lstat(newRoot + dir); err == nil && info.IsDir() {
			if err := unix.Mount(newRoot+dir, shown+dir, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
				return os.NewSyscallError("mount "+dir, err)
			}
		}
	}
	b.top = shown
	return nil
}
