package run

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/redhanded-project/redhanded/internal/spec"
)

// Fingerprint is the same for two plans only if the one can resume the other's run, and would cite the same lines.
func (p *Plan) Fingerprint() string {
	hash := sha256.New()
	m := p.Manifest
	_ = json.NewEncoder(hash).Encode([]any{m.Version, m.Settings, m.Agents, m.Goals}) // plain data
	for _, target := range p.matrix.Targets {
		for _, file := range target.Agent.Info().Settings.Files {
			fmt.Fprintf(hash, "%q", file.Text)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:5])
}

// OwnFolder returns a folder among the runs for a command's work on this plan: the one in which that was cut off,
// or else a new one. The work is over once the folder has a file of the name last.
func (p *Plan) OwnFolder(command, last string) (string, error) {
	parent, suffix := spec.Join(p.env.Dir, spec.RunsDir), "-"+command+"-"+p.Fingerprint()
	earlier, _ := filepath.Glob(filepath.Join(parent, "*"+suffix)) // a folder with a bracket in its name has none
	if len(earlier) > 0 {
		latest := slices.Max(earlier)
		if _, err := os.Lstat(filepath.Join(latest, last)); os.IsNotExist(err) {
			return latest, nil
		}
	}
	return newRunDir(parent, suffix)
}
