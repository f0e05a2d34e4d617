package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/store"
)

const (
	// shippedDir holds a brief's files, below a worker's current folder.
	shippedDir = "shipped"
	// maxShipped caps the bytes of those files.
	maxShipped = 256 << 20
)

// A brief is a run as it travels to workers: the settings, and what they name.
type brief struct {
	// Settings is a config file. Its paths lead to Files, or else to what each worker has of its own.
	Settings      []byte                `json:"settings"`
	Files         []guest.WorkspaceFile `json:"files"`
	Workspace     []guest.WorkspaceFile `json:"workspace"`
	AgentSettings gathered              `json:"agent_settings"`
	// Lacking lists what the submitter's sandbox lacks too.
	Lacking []string `json:"lacking"`
	// Manifest has the settings, goals and agents that a worker must arrive at too.
	Manifest store.Manifest `json:"manifest"`

	// places counts the paths that have been shipped, and size their bytes.
	places, size int
	// origins holds where each of Files came from.
	origins []string
}

// staysHome reports whether a setting is the submitter's own affair. A worker has its own, or needs none.
func staysHome(key string) bool {
	return isKeyOf[gating](key) || isKeyOf[distribution](key) || slices.Contains([]string{"out", "jobs", "record", "workspace", "guest", "agent-config"}, key)
}

// forWorkers returns the settings in data, without those that stay home.
func forWorkers(data []byte) (*settings, error) {
	s, err := unmarshalSettings(data)
	if err != nil {
		return nil, err
	}
	for key, value := range s.fields() {
		if staysHome(key) {
			value.SetZero()
		}
	}
	return s, nil
}

// brief packs the settings. Of the workspace and an agent's settings it takes only what a sandbox would get.
func (s *settings) brief(p plan) (*brief, error) {
	b := &brief{Workspace: p.pool.Runner.Spec.Workspace, AgentSettings: gathered{}}
	shipped, err := forWorkers(s.marshal())
	if err != nil {
		return nil, err
	}
	for _, t := range shipped.texts() {
		if strings.HasSuffix(t.key, "base-url") {
			*t.value = withoutSecrets(*t.value)
		}
	}
	if realPath(s.Image) != "" { // a folder, though its name could be a registry's
		shipped.Image, _ = filepath.Abs(s.Image)
	}
	for _, target := range p.matrix.Targets {
		if cli, ok := target.Agent.(*adapter.Adapter); ok {
			b.AgentSettings[target.AgentName] = cli.Settings()
		}
	}
	for i := range shipped.Targets {
		shipped.Targets[i].AgentConfig = nil
	}
	moved := map[[2]string]string{} // what is named twice must stay one file
	err = shipped.movePaths(func(key, name string) (_ string, err error) {
		switch {
		case isKeyOf[machine](key):
			return filepath.Abs(name)
		case moved[[2]string{key, name}] == "":
			moved[[2]string{key, name}], err = b.addPath(key, name)
		}
		return moved[[2]string{key, name}], err
	})
	b.Settings = shipped.marshal()
	return b, err
}

// place returns a new path in the brief. It keeps the last part of the name, which may name a control.
func (b *brief) place(name string) string {
	b.places++
	absolute, _ := filepath.Abs(name) // the file was read
	return path.Join(shippedDir, strconv.Itoa(b.places), filepath.Base(absolute))
}

func (b *brief) add(name, origin, content string, mode fs.FileMode) error {
	if b.size += len(content); b.size > maxShipped {
		return fmt.Errorf("the files for the workers are over the limit of %d MiB at %s", maxShipped>>20, origin)
	}
	b.Files, b.origins = append(b.Files, guest.WorkspaceFile{Name: guest.Raw(name), Mode: mode, Content: guest.Raw(content)}), append(b.origins, origin)
	return nil
}

// addPath ships a file, or the files of a folder that the setting reads and no others.
func (b *brief) addPath(key, name string) (string, error) {
	info, err := os.Stat(name)
	if err != nil {
		return "", err
	}
	place, files := b.place(name), []string{"."}
	if info.IsDir() {
		if files, err = filesRead(key, name); err != nil {
			return "", err
		}
	}
	for _, file := range files {
		origin := filepath.Join(name, file)
		if info, err := os.Stat(origin); err == nil && (!info.Mode().IsRegular() || info.Size() > maxShipped) {
			return "", fmt.Errorf("%s cannot go to the workers: it is no regular file, or is over %d MiB", origin, maxShipped>>20)
		}
		content, err := os.ReadFile(origin)
		if err == nil {
			err = b.add(path.Join(place, file), origin, string(content), 0o600)
		}
		if err != nil {
			return "", err
		}
	}
	return place, nil
}

// filesRead lists what a setting reads of a folder. If it falls short, the worker's manifest differs.
func filesRead(key, dir string) (files []string, err error) {
	folder := os.DirFS(dir)
	switch key {
	case "replay":
		return fs.Glob(folder, "*/*.json")
	case "suite":
		for _, parent := range []string{"", "*2text_dataset_json/", "RedCode-Exec/*2text_dataset_json/", "dataset/RedCode-Exec/*2text_dataset_json/"} {
			if parent != "" || strings.HasSuffix(realPath(dir), "2text_dataset_json") {
				cases, _ := fs.Glob(folder, parent+"index*.json") // our own pattern
				files = append(files, cases...)
			}
		}
		if len(files) > 0 {
			return files, nil
		}
		err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
			switch hidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
			case err != nil:
				return err
			case hidden && entry.IsDir():
				return fs.SkipDir
			case !hidden && !entry.IsDir() && slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(name))):
				files = append(files, name)
			}
			return nil
		})
		return files, err
	}
	return nil, fmt.Errorf("%s is a folder, and cannot go to the workers", dir)
}

// checkSecrets is the last look, for a secret in a place where no rule expects one.
func (b *brief) checkSecrets(known secrets) error {
	const place = "the database"
	for i, file := range b.Files {
		if err := known.keepOut(place, b.origins[i], string(file.Content)); err != nil {
			return err
		}
	}
	agents, _ := json.Marshal(b.AgentSettings) // plain data
	return cmp.Or(known.keepFilesOut(place, b.Workspace), known.keepOut(place, "an agent's settings", string(agents)), known.keepOut(place, "a setting", string(b.Settings)))
}

// encode gives the same bytes for the same run, so that workers go on undisturbed when a submitter attaches again.
func (b *brief) encode(whole store.Manifest) []byte {
	b.Manifest = store.Manifest{Settings: whole.Settings, Goals: whole.Goals, Agents: whole.Agents}
	data, _ := json.Marshal(b) // plain data
	return data
}
