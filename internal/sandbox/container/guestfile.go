package container

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
)

// self returns a name of this program's file; on Linux, one that holds even if the file is replaced.
func self() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	name, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}

// findGuest returns the program that runs in containers of linux/arch.
func findGuest(named, arch string) (string, error) {
	if named == "" && runtime.GOOS == "linux" && runtime.GOARCH == arch {
		return self()
	}
	if named == "" {
		program, err := self()
		if err == nil {
			program, err = filepath.EvalSymlinks(program)
		}
		if err != nil {
			return "", err
		}
		named = filepath.Join(filepath.Dir(program), "redhanded-linux-"+arch)
		if _, err := os.Stat(named); err != nil {
			return "", fmt.Errorf("the containers need a Linux build of redhanded at %s, or named by --guest. To make one, in the clone: "+
				"CGO_ENABLED=0 GOOS=linux GOARCH=%s go build -o %[1]s ./cmd/redhanded", named, arch)
		}
	}
	theirs, err := buildinfo.ReadFile(named)
	if err != nil {
		return "", fmt.Errorf("the guest: %w", err)
	}
	ours, ok := debug.ReadBuildInfo()
	if !ok {
		return "", errors.New("this program does not know its version")
	}
	if err := matches(ours, theirs, arch); err != nil {
		return "", fmt.Errorf("the guest %s %w", named, err)
	}
	return named, nil
}

// matches refuses a guest of another version: it would pass over the parts of a
// spec that it does not know, a control among them, and say nothing.
func matches(ours, theirs *debug.BuildInfo, arch string) error {
	settings := map[string]string{}
	for _, setting := range theirs.Settings {
		settings[setting.Key] = setting.Value
	}
	switch version := theirs.Main.Version; {
	case theirs.Path != ours.Path:
		return fmt.Errorf("is the program %s, not %s", theirs.Path, ours.Path)
	case settings["GOOS"] != "linux" || settings["GOARCH"] != arch:
		return fmt.Errorf("is built for %s/%s, and the engine runs linux/%s", settings["GOOS"], settings["GOARCH"], arch)
	case version != ours.Main.Version:
		return fmt.Errorf("is version %s, and this is %s", version, ours.Main.Version)
	case version == "" || version == "(devel)":
		return errors.New("has no version to compare: build both in a git clone")
	}
	return nil
}
