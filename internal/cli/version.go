package cli

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
	"golang.org/x/mod/module"
)

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version and the commit", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Println("redhanded", versionAndCommit()) },
	}
}

// version is the same for all builds of one commit, however they were installed.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func versionAndCommit() string {
	if info, ok := debug.ReadBuildInfo(); ok && commit(info) != "" {
		return fmt.Sprintf("%s (commit %s)", version(), commit(info))
	}
	return version()
}

// commit returns what a build in a clone recorded. After "go install" by name,
// the version holds the commit, unless it is a tag, which names one itself.
func commit(info *debug.BuildInfo) string {
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return setting.Value
		}
	}
	revision, _ := module.PseudoVersionRev(info.Main.Version) // none in any other version
	return revision
}
