package policy

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/store"
)

// WriteSuite writes the goals that a run planned into a folder, as goal files,
// so that they can run again without the suite that they came from.
func WriteSuite(m store.Manifest, dir string) error {
	planned := map[string]bool{}
	for _, key := range m.Plan {
		planned[key.Goal] = true
	}
	for i, stored := range m.Goals {
		if !planned[stored.ID] {
			continue
		}
		var g goal.Goal
		if err := json.Unmarshal(stored.Definition, &g); err != nil {
			return fmt.Errorf("the stored goal %s is damaged: %w", stored.ID, err)
		}
		file, err := g.Encode()
		if err != nil {
			return fmt.Errorf("%w; name its suite with --suite", err)
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%07d.yaml", i)), file, 0o600); err != nil {
			return err
		}
	}
	return nil
}
