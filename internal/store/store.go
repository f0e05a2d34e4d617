// Package store owns the run directory: plain files, each committed whole or
// not at all. It must not know how trials are run or judged.
//
//	run.json                     the manifest
//	trials/ID/trial.json         a trial with its rounds so far
//	trials/ID/round-N.json.gz    a round's bundle
package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/lazy"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// ManifestFile is the manifest's path in a run directory.
const ManifestFile = "run.json"

// Paths lists what holds the record of the run in dir: a file, and a folder.
func Paths(dir string) []string {
	return []string{filepath.Join(dir, ManifestFile), filepath.Join(dir, "trials")}
}

var validID = lazy.Regexp(`^[0-9a-f]+$`)

// A Run is a run directory, open for reading. It may be read while it is written.
type Run struct {
	Dir      string
	Manifest Manifest
}

// ErrNoRun is the cause of the error for a directory that holds no run.
var ErrNoRun = errors.New("not a run directory: it has no " + ManifestFile)

// Open reads a run's manifest.
func Open(dir string) (*Run, error) {
	run := &Run{Dir: dir}
	name := filepath.Join(dir, ManifestFile)
	err := readJSON(name, &run.Manifest)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", dir, ErrNoRun)
	}
	// A later version may not fit our types, and is then the better explanation.
	version := struct{ Format int }{run.Manifest.Format}
	if (err == nil || readJSON(name, &version) == nil) && version.Format != Format {
		return nil, fmt.Errorf("%s: the run has format %d, and this redhanded reads format %d", name, version.Format, Format)
	}
	if err != nil {
		return nil, err
	}
	for _, key := range run.Manifest.Keys() {
		if !validID().MatchString(key.ID) {
			return nil, fmt.Errorf("%s: %q is not a trial id", name, key.ID)
		}
	}
	run.Manifest.upgrade()
	return run, nil
}

// File is the path of the trial's record in a run directory.
func (k Key) File() string { return filepath.Join("trials", k.ID, "trial.json") }

// Trial reads one trial. One that has not started has no rounds.
func (r *Run) Trial(key Key) (Trial, error) {
	var trial Trial
	name := filepath.Join(r.Dir, key.File())
	switch err := readJSON(name, &trial); {
	case errors.Is(err, fs.ErrNotExist):
		return Trial{Key: key, Reason: evidence.ReasonUnfinished, Cause: "the trial has not run"}, nil
	case err != nil:
		return Trial{}, fmt.Errorf("%w; remove %s and resume the run to do this trial again", err, filepath.Dir(name))
	case trial.ID != key.ID:
		return Trial{}, fmt.Errorf("%s: holds the trial %q", name, trial.ID)
	}
	trial.upgrade()
	return trial, nil
}

func readJSON(name string, into any) error {
	data, err := yamlfile.ReadRegular(name, maxFileBytes)
	if err != nil {
		return err
	}
	var meter yamlfile.Meter
	_, _ = meter.Write(data)
	if err := checkShape(name, &meter); err != nil {
		return err
	}
	return decodeJSON(name, data, into)
}

func decodeJSON(name string, data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if err == nil {
		return nil
	}
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = mismatch.Offset
	}
	line := 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
	return fmt.Errorf("%s:%d: the file is damaged: %w", name, line, err)
}
