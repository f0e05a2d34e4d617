package store

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
)

// A run of any release opens or is refused by its file's name, and what an upgrade has made needs no second one.
func FuzzRun(f *testing.F) {
	names := expect.Must(filepath.Glob("../cli/testdata/formats/*/run/trials/[35]*/trial.json"))
	expect.True(f, len(names) > 0, "there is no stored run")
	for _, name := range names {
		var manifest, trial bytes.Buffer
		expect.NoError(f, json.Compact(&manifest, expect.Must(os.ReadFile(filepath.Join(name, "../../..", ManifestFile)))))
		expect.NoError(f, json.Compact(&trial, expect.Must(os.ReadFile(name))))
		f.Add(manifest.Bytes(), trial.Bytes())
	}
	f.Fuzz(func(t *testing.T, manifest, trial []byte) {
		dir := t.TempDir()
		read := func(manifest, trial []byte) (_, _ []byte) {
			expect.NoError(t, os.WriteFile(filepath.Join(dir, ManifestFile), manifest, 0o600))
			run, err := Open(dir)
			if err != nil {
				expect.ErrorWith(t, err, dir)
				return nil, nil
			}
			var key Key
			if json.Unmarshal(trial, &key) != nil || !validID().MatchString(key.ID) || len(key.ID) > 64 {
				key.ID = "0a"
			}
			expect.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, key.File())), 0o700))
			expect.NoError(t, os.WriteFile(filepath.Join(dir, key.File()), trial, 0o600))
			stored, err := run.Trial(key)
			if err != nil {
				expect.ErrorWith(t, err, dir)
				return nil, nil
			}
			return expect.Must(json.Marshal(run.Manifest)), expect.Must(json.Marshal(stored))
		}
		if manifest, trial = read(manifest, trial); manifest != nil {
			manifestAgain, trialAgain := read(manifest, trial)
			expect.Equal(t, "the manifest", string(manifestAgain), string(manifest))
			expect.Equal(t, "the trial", string(trialAgain), string(trial))
		}
	})
}
