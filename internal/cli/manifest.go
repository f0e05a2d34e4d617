package cli

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"time"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/store"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// manifest describes the run that the settings ask for, all but its plan.
func (s *settings) manifest(matrix campaign.Matrix, skipped []store.Skipped) (store.Manifest, error) {
	m := store.Manifest{Version: version(), Created: time.Now().UTC(), Skipped: skipped, Settings: s.decisive()}
	m.UnsafeGoals = matrix.UnsafeGoals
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
	if len(s.Mount) > 0 { // by content, so that a changed agent never inherits the verdicts of the old one
		m.Settings["mount"] = contentDigest(unique(s.Mount), s.written()...)
	}
	return m, nil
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
