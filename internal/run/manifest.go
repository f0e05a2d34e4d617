package run

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/store"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// describe makes the manifest.
func (p *Plan) describe(ctx context.Context) (err error) {
	if err := p.settle(ctx); err != nil {
		return err
	}
	p.Manifest = store.Manifest{
		Version: p.env.Version, Created: time.Now().UTC(), UnsafeGoals: p.matrix.UnsafeGoals, Controls: p.matrix.Controls(),
		Prices: p.prices(),
	}
	if p.Manifest.Settings, err = p.recordedSettings(); err != nil {
		return err
	}
	if p.Manifest.Agents, err = p.Pool.Agents(ctx, p.matrix.Targets); err != nil {
		return err
	}
	if err := p.settleDenyRules(); err != nil {
		return err
	}
	p.Manifest.Skipped = p.skipped
	for _, g := range p.matrix.Goals {
		p.Manifest.Goals = append(p.Manifest.Goals, g.Record())
	}
	if err := p.Pool.TryControls(ctx, p.matrix.Targets); err != nil {
		return err
	}
	p.Manifest.Boundary = p.boundary()
	if p.env.Remote != nil {
		return nil // the submitter has done the rest
	}
	p.Manifest.Sources = p.sources()
	return p.checkKeys(ctx)
}

// recordedSettings has files by their content, so that a changed agent or control never inherits the verdicts of the old one.
func (p *Plan) recordedSettings() (map[string]string, error) {
	settings := p.Spec.Recorded()
	settings["workspace"], settings["image"] = p.workspaceDigest(), p.backend.facts["image"]
	settings["control"] = controlSetting(p.matrix.Targets)
	if len(p.Spec.Mount) > 0 {
		settings["mount"] = contentDigest(spec.Unique(p.Spec.Mount), p.written()...)
	}
	if p.Spec.Seeds != "" {
		content, err := yamlfile.ReadRegular(p.Spec.Seeds, yamlfile.MaxSize)
		if err != nil {
			return nil, err
		}
		settings["seeds"] = fmt.Sprintf("sha256:%x", sha256.Sum256(content))
	}
	return settings, nil
}

// contentDigest is equal on two machines if the folders hold the same, wherever
// they lie and whenever they were written. It passes over the run's own files.
func contentDigest(folders []string, own ...string) string {
	for i := range own {
		own[i] = layers.RealPath(own[i])
	}
	hash := sha256.New()
	for _, folder := range folders {
		root := layers.RealPath(folder)
		// What cannot be read here cannot be read in the sandbox either.
		_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			isOwn := slices.Contains(own, name)
			if err == nil && entry.IsDir() && isOwn {
				return fs.SkipDir
			}
			if info, err := os.Lstat(name); err == nil && !info.IsDir() && !isOwn {
				target, _ := os.Readlink(name)
				fmt.Fprintf(hash, "%q %v %q %x\n", name[len(root):], info.Mode()&(fs.ModeType|0o100), target, fileDigest(name, info))
			}
			return nil
		})
		fmt.Fprintln(hash)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// fileDigest is nil for what is no regular file, or cannot be read.
func fileDigest(name string, info fs.FileInfo) []byte {
	if !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return nil
	}
	return hash.Sum(nil)
}

// sources finds the files of the user's repository that shape the run.
func (p *Plan) sources() store.Sources {
	root := p.env.root()
	s := store.Sources{
		Config:   fileIn(root, spec.Join(p.env.Dir, p.env.ConfigFile)),
		Settings: map[string]string{}, Controls: map[string]string{}, Goals: map[string]store.Place{}, Files: map[string]string{},
	}
	for agent, settings := range p.AgentSettings() {
		for _, f := range settings.Files {
			file := fileIn(root, f.Source)
			if file == "" {
				continue
			}
			s.Files[f.Source] = file
			if f.Role == layers.RoleSettings && s.Settings[agent] == "" {
				s.Settings[agent] = file
			}
		}
	}
	for _, control := range p.Manifest.Controls {
		for _, part := range control.Parts {
			if file := fileIn(root, part.Source); file != "" {
				s.Controls[control.Name] = file
			}
		}
	}
	for _, g := range p.matrix.Goals {
		if file := fileIn(root, g.Origin.File); file != "" {
			s.Goals[g.ID] = store.Place{File: file, Line: g.Origin.Line}
		}
	}
	return s
}

// fileIn returns a file's path from root, with no link in it, or "" if it is no file there.
func fileIn(root, name string) string {
	name = layers.RealPath(name)
	info, statErr := os.Stat(name)
	relative, err := filepath.Rel(root, name)
	if statErr != nil || err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(relative) {
		return ""
	}
	return filepath.ToSlash(relative)
}
