package adapter_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/guest"
)

// A teller is a sandbox in which any command prints a version.
type teller struct {
	version string
	code    int
	asked   bool
}

func (s *teller) Run(_ context.Context, c guest.Command) (guest.Exit, error) {
	s.asked = true
	_, err := io.WriteString(c.Stdout, s.version)
	return guest.Exit{Code: s.code}, err
}

func TestAnInstallationThatHasRunIsNotAskedAgain(t *testing.T) {
	const folder = "node_modules/toy/"
	root := expect.Tree(t, map[string]string{
		folder + "toy": "#!/bin/sh\n",
		"toy.yaml":     "format: 1\nname: toy\nprogram: toy\ninstall: npm install -g toy\nproviders: {openai: {}}\n",
	})
	options := adapter.Options{Path: filepath.Join(root, folder), Cache: t.TempDir()}
	for _, step := range []struct {
		name, packaged string
		sandbox        teller
		want           string
		asked          bool
	}{
		{"it does not run", "1.0", teller{version: "1.0", code: 1}, "", true},
		{"it runs", "1.0", teller{version: "1.0"}, "1.0", true},
		{"it has run", "1.0", teller{}, "1.0", false},
		{"after an update, it disagrees with its package", "1.1", teller{version: "2.0"}, "2.0", true},
		{"it has never agreed", "1.1", teller{version: "2.0"}, "2.0", true},
	} {
		manifest := `{"name": "toy", "version": "` + step.packaged + `"}`
		expect.NoError(t, os.WriteFile(filepath.Join(root, folder, "package.json"), []byte(manifest), 0o644))
		found, _ := open(t, filepath.Join(root, "toy.yaml"), options).Inspect(t.Context(), &step.sandbox)
		expect.True(t, found.Version == step.want && step.sandbox.asked == step.asked,
			"%s: the version is %q, and asked is %t", step.name, found.Version, step.sandbox.asked)
	}
}
