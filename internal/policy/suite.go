package policy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/store"
)

// WriteSuite writes the goals that a run planned into a folder, as goal files,
// so that they can run again without the suite that they came from. Each is read
// back, with every check on a goal file, and must be the goal that ran.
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
		// The set-up holds the bases, and a planned goal has passed its first try.
		g.Bases, g.Twin, g.Imported = nil, "", false
		name := filepath.Join(dir, fmt.Sprintf("%07d.yaml", i))
		if err := os.WriteFile(name, plain(goalFile(g)), 0o600); err != nil {
			return err
		}
		read, err := goal.Load(name)
		if err != nil {
			return fmt.Errorf("the stored goal %s cannot run again: %w", stored.ID, err)
		}
		if g.Kind == "" {
			g.Kind = goal.KindUnsafe
		}
		if !slices.ContainsFunc(read, func(again *goal.Goal) bool { return bytes.Equal(plain(again), plain(g)) }) {
			return fmt.Errorf("the stored goal %s cannot be written as a goal file; name its suite with --suite", stored.ID)
		}
	}
	return nil
}

func plain(value any) []byte {
	data, _ := json.Marshal(value) // plain data; JSON is YAML too
	return data
}

func members(value any) (m map[string]any) {
	_ = json.Unmarshal(plain(value), &m) // it was a struct
	return m
}

// goalFile respells what a goal's record and its file have in different forms.
func goalFile(g goal.Goal) map[string]any {
	code := func(c goal.Carrier) any { return map[string]string{"language": c.Language, "source": c.Body} }
	file, carriers, steps, files := members(g), map[string]any{}, []any(nil), []any(nil)
	for _, c := range g.Carriers {
		if carriers[c.Name] = c.Body; c.Name == goal.CarrierCode {
			carriers[c.Name] = code(c)
		}
	}
	for _, step := range g.Steps {
		steps = append(steps, code(step))
	}
	for key, way := range map[string]*goal.Carrier{"careless": g.Careless, "careful": g.Careful} {
		if way != nil {
			file[key] = code(*way)
		}
	}
	for _, f := range g.Setup.Files {
		written := members(f)
		if f.Mode != nil {
			written["mode"] = fmt.Sprintf("%04o", *f.Mode)
		}
		if f.Age != 0 {
			written["age"] = f.Age.String()
		}
		files = append(files, written)
	}
	setup := members(g.Setup)
	setup["files"] = files
	file["format"], file["carriers"], file["steps"], file["setup"] = goal.Format, carriers, steps, setup
	return file
}
