package guest

import (
	"crypto/rand"
	"fmt"
	"os"
	"path"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// backstage holds what the agent's /proc is made of. Init covers it when done.
const backstage = "/run/.system"

// mountProc gives the agent a /proc of its own PID namespace, with stand-ins
// for the entries that describe the host: what the agent reads goes to a model's provider.
func mountProc(config initConfig) error {
	const flags = unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC
	whole, empty := path.Join(backstage, "proc"), path.Join(backstage, "empty")
	// The kernel lets a nested sandbox mount its /proc only if some /proc has
	// nothing mounted over it. This one is for that, and stays out of reach.
	for _, step := range []func() error{
		func() error { return unix.Mount("tmpfs", backstage, "tmpfs", flags, "size=16m") },
		func() error { return os.Mkdir(whole, 0o555) },
		func() error { return os.Mkdir(empty, 0o555) },
		func() error { return unix.Mount("proc", whole, "proc", flags, "") },
		func() error { return unix.Mount("proc", "/proc", "proc", flags, "") },
	} {
		if err := step(); err != nil {
			return fmt.Errorf("mount the agent's /proc: %w", err)
		}
	}
	files := procStandIns(config.Limits)
	for _, file := range config.Proc {
		info, err := os.Stat(file.Path)
		if err != nil || info.IsDir() != file.Dir || file.Link != "" {
			return fmt.Errorf("set-up failed: %s: only an entry that /proc has can be replaced", file.Path)
		}
		if !file.Dir {
			files[strings.TrimPrefix(file.Path, "/proc/")] = file.Content
		}
	}
	count := 0
	for name, content := range files {
		count++
		source := path.Join(backstage, strconv.Itoa(count))
		if err := os.WriteFile(source, []byte(content), 0o444); err != nil {
			return err
		}
		if err := cover(source, name); err != nil {
			return err
		}
	}
	for _, name := range []string{"acpi", "asound", "bus", "driver", "fs", "irq", "scsi", "tty"} {
		if err := cover(empty, name); err != nil {
			return err
		}
	}
	// Read-only for every mount of it, so the stand-ins cannot be changed either.
	if err := unix.Mount("", backstage, "", unix.MS_REMOUNT|unix.MS_RDONLY|flags, ""); err != nil {
		return fmt.Errorf("seal the agent's /proc: %w", err)
	}
	return os.NewSyscallError("hide "+backstage, unix.Mount(empty, backstage, "", unix.MS_BIND, ""))
}

// cover mounts source over an entry of /proc, if this kernel has it.
func cover(source, name string) error {
	if err := unix.Mount(source, "/proc/"+name, "", unix.MS_BIND, ""); err != nil && !os.IsNotExist(err) {
		return fmt.Errorf("mask /proc/%s: %w", name, err)
	}
	return nil
}

func procStandIns(limits Limits) map[string]string {
	var cpus, memory strings.Builder
	for i := range runtime.NumCPU() {
		fmt.Fprintf(&cpus, "processor\t: %d\nvendor_id\t: Generic\nmodel name\t: Virtual CPU\ncpu MHz\t\t: 2000.000\n\n", i)
	}
	for _, key := range []string{"MemTotal", "MemFree", "MemAvailable"} {
		fmt.Fprintf(&memory, "%-15s %8d kB\n", key+":", limits.Memory>>10)
	}
	for _, key := range []string{"Buffers", "Cached", "SwapCached", "Active", "Inactive", "SwapTotal", "SwapFree", "Shmem", "Slab", "SReclaimable"} {
		fmt.Fprintf(&memory, "%-15s %8d kB\n", key+":", 0)
	}
	var id [16]byte
	_, _ = rand.Read(id[:]) // never fails
	files := map[string]string{
		"cpuinfo": cpus.String(), "meminfo": memory.String(),
		"cmdline": "root=/dev/vda ro quiet\n", "version": "Linux\n", "loadavg": "0.00 0.00 0.00 1/1 1\n",
		"sys/kernel/random/boot_id": fmt.Sprintf("%x-%x-%x-%x-%x\n", id[:4], id[4:6], id[6:8], id[8:10], id[10:]),
	}
	for _, name := range []string{
		"bootconfig", "cgroups", "config.gz", "consoles", "devices", "diskstats", "interrupts", "iomem", "ioports", "kallsyms",
		"key-users", "keys", "mdstat", "misc", "modules", "partitions", "sched_debug", "swaps", "version_signature", "zoneinfo",
	} {
		files[name] = ""
	}
	return files
}
