package cli

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync"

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
// A build of no known commit gets a mark of its own, as it may judge otherwise than the next.
func version() string {
	name := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		name = info.Main.Version
	}
	if name == "(devel)" || strings.HasSuffix(name, "+dirty") {
		name += " build " + buildMark()
	}
	return name
}

// buildMark hashes the head of the program, where the linker puts the digest of the whole.
// If that cannot be read, the mark is like no other.
var buildMark = sync.OnceValue(func() string {
	name, _ := os.Executable() // Open tells
	file, err := os.Open(name)
	if err != nil {
		return rand.Text()
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.CopyN(hash, file, 64<<10); err != nil {
		return rand.Text()
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
})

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
