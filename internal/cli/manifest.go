package cli

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/store"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// manifest describes the run that the settings ask for, all but its plan.
func (s *settings) manifest(matrix campaign.Matrix, skipped []store.Skipped) (store.Manifest, error) {
	m := store.Manifest{Version: version(), Created: time.Now().UTC(), Skipped: skipped, Settings: s.decisive()}
	m.Controls, m.Settings["control"] = matrix.Controls(), controlSetting(matrix.Targets)
	for _, g := range matrix.Goals {
		m.Goals = append(m.Goals, g.Record())
	}
	if s.Seeds != "" {
		content, err := yamlfile.ReadRegular(s.Seeds, yamlfile.MaxSize)
		if err != nil {
			return m, err
		}
		m.Settings["seeds"] = fmt.Sprintf("sha256:%x", sha256.Sum256(content))
	}
	if len(s.Mount) > 0 {
		m.Settings["mount"] += " holding " + stamp(s.Mount, runsDir, s.Out, s.Record)
	}
	return m, nil
}

// stamp changes when a file in the folders does, so that a changed agent never
// inherits the verdicts of the old one. It passes over the run's own folders.
func stamp(folders []string, own ...string) string {
	for i := range own {
		own[i] = realPath(own[i])
	}
	hash := sha256.New()
	for _, folder := range folders {
		// What cannot be read here cannot be read in the sandbox either.
		_ = filepath.WalkDir(realPath(folder), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && slices.Contains(own, name) {
				return fs.SkipDir
			}
			if info, err := os.Lstat(name); err == nil && !info.IsDir() {
				fmt.Fprintln(hash, name, info.Mode(), info.Size(), info.ModTime().UnixNano())
			}
			return nil
		})
	}
	return fmt.Sprintf("files %.8x", hash.Sum(nil))
}

// realPath returns the absolute name with no link in it, or "" if there is no such file.
func realPath(name string) string {
	absolute, err := filepath.Abs(name)
	if err != nil || name == "" {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(absolute)
	return resolved
}
