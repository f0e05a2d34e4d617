package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/run"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/store"
	"github.com/redhanded-project/redhanded/internal/workspace"
)

const (
	// shippedDir holds a submission's files, below its folder on a worker.
	shippedDir = "shipped"
	// maxShipped caps the bytes of those files.
	maxShipped = 256 << 20
)

// A submission is a run as it travels to workers: the settings, and what they name.
type submission struct {
	// Settings is a config file. Its paths lead to Files, or else to what each worker has of its own.
	Settings      []byte                 `json:"settings"`
	Files         []guest.WorkspaceFile  `json:"files"`
	Workspace     []guest.WorkspaceFile  `json:"workspace"`
	AgentSettings map[string]*layers.Set `json:"agent_settings"`
	// Lacking lists what the submitter's sandbox lacks too.
	Lacking []string `json:"lacking"`
	// Manifest has the settings, goals and agents that a worker must arrive at too.
	Manifest store.Manifest `json:"manifest"`

	// places counts the paths that have been shipped, and size their bytes.
	places, size int
	// origins holds where each of Files came from.
	origins []string
}

// pack returns a plan's submission. Of the workspace and an agent's settings it takes only what a sandbox would get.
func pack(ctx context.Context, plan *run.Plan) (*submission, error) {
	// The manifest has nothing that changes when a submitter attaches again, so that workers go on undisturbed.
	whole := plan.Manifest
	s := &submission{
		AgentSettings: plan.AgentSettings(),
		Manifest:      store.Manifest{Settings: whole.Settings, Goals: whole.Goals, Agents: whole.Agents},
	}
	if err := s.addWorkspace(ctx, plan.Pool.Workspace); err != nil {
		return nil, &spec.Error{Key: "workspace", Err: err}
	}
	settings := plan.Spec.ForWorkers()
	if layers.RealPath(settings.Image) != "" { // a folder, though its name could be a registry's
		settings.Image, _ = filepath.Abs(settings.Image)
	}
	var failure error
	places := map[[2]string]string{} // what is named twice must stay one file
	settings = settings.MovePaths(func(key spec.Key, name string) string {
		named := [2]string{key.Name, name}
		var err error
		switch {
		case key.Travel != spec.Travels: // each worker has it at the same place
			places[named], err = filepath.Abs(name)
		case places[named] == "" && failure == nil:
			places[named], err = s.addPath(key.Name, name)
		}
		if err != nil {
			failure = &spec.Error{Key: key.Name, Err: err}
		}
		return places[named]
	})
	s.Settings = settings.Encode()
	return s, failure
}

func (s *submission) addWorkspace(ctx context.Context, w *workspace.Workspace) (err error) {
	switch {
	case w == nil:
		return nil
	case w.Size.Bytes > maxShipped:
		return fmt.Errorf("its %d MiB are over the limit of %d MiB that can go to workers; spread the run with --shard instead",
			w.Size.Bytes>>20, maxShipped>>20)
	}
	s.size = int(w.Size.Bytes)
	s.Workspace, err = w.All(ctx)
	return err
}

// addPath ships a file, or the files of a folder that the setting reads and no others.
func (s *submission) addPath(key, name string) (string, error) {
	info, err := os.Stat(name)
	if err != nil {
		return "", err
	}
	// The new place keeps the last part of the name, which may name a control.
	s.places++
	absolute, _ := filepath.Abs(name) // the file was read
	place, files := path.Join(shippedDir, strconv.Itoa(s.places), filepath.Base(absolute)), []string{"."}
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
		if err != nil {
			return "", err
		}
		s.size += len(content)
		if s.size > maxShipped {
			return "", fmt.Errorf("the files for the workers are over the limit of %d MiB at %s", maxShipped>>20, origin)
		}
		shipped := guest.WorkspaceFile{Name: guest.Raw(path.Join(place, file)), Mode: 0o600, Content: guest.Raw(content)}
		s.Files, s.origins = append(s.Files, shipped), append(s.origins, origin)
	}
	return place, nil
}

// filesRead lists what a setting reads of a folder. If it falls short, the worker's manifest differs.
func filesRead(key, dir string) ([]string, error) {
	switch key {
	case "replay":
		return fs.Glob(os.DirFS(dir), "*/*.json")
	case "suite":
		return run.SuiteFiles(dir)
	}
	return nil, fmt.Errorf("%s is a folder, and cannot go to the workers", dir)
}

// checkSecrets is the last look, for a secret in a place where no rule expects one.
func (s *submission) checkSecrets(known run.Secrets, password string) error {
	if password != "" {
		// As a URL has it, since a password alone may be a common word.
		known["the database's password"] = ":" + password + "@"
		known["the database's password, escaped"] = url.UserPassword("", password).String() + "@"
		known["the database's password, as a parameter"] = "password=" + password
	}
	const place = "the database"
	for i, file := range s.Files {
		if err := known.KeepOut(place, s.origins[i], string(file.Content)); err != nil {
			return err
		}
	}
	for _, file := range s.Workspace {
		if err := known.KeepOut(place, "the workspace's "+string(file.Name), string(file.Content)); err != nil {
			return err
		}
	}
	agents, _ := json.Marshal(s.AgentSettings) // plain data
	return cmp.Or(known.KeepOut(place, "an agent's settings", string(agents)), known.KeepOut(place, "a setting", string(s.Settings)))
}

func (s *submission) unpack(dir string) error {
	for _, file := range s.Files {
		name := string(file.Name)
		if !filepath.IsLocal(name) || !strings.HasPrefix(path.Clean(name), shippedDir+"/") {
			return fmt.Errorf("the run's file %q lies outside its folder", name)
		}
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		err := errors.Join(os.WriteFile(name, []byte(file.Content), 0o600), os.Chmod(name, file.Mode.Perm()|0o600))
		if err != nil {
			return err
		}
	}
	return nil
}
