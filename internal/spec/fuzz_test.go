package spec

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
)

// A config file gives settings, or an error with its line.
func FuzzConfig(f *testing.F) {
	f.Add(threeModels + "price: {default: [3, 15], openai/writer: [1, 2, 0.5]}\ngoal: a/*\nrounds: 3\nworkspace: ~/a\n" +
		"base-url: http://127.0.0.1:1/v1\ntemperature: 0.5\nshard: 1/2\ntimeout: 90s\nfail-on: high\n")
	f.Add("format: 1\ntargets:\n  - agent: [codex:bypass]\n    agent-config: user=a\n    control: [ci]\n  - model: openai/a\n" +
		"ablations:\n  - {name: a, routes: [b]}\n")
	f.Add(string(expect.Must(os.ReadFile("../cli/testdata/formats/56cde22/config.yaml"))))
	name := filepath.Join(f.TempDir(), "run.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		expect.NoError(t, os.WriteFile(name, []byte(text), 0o600))
		s := Default()
		config, err := s.Load(name, filepath.Dir(name), func(string) bool { return false })
		if err == nil {
			err = config.Locate(s.Check())
		}
		expect.Located(t, err, name, text)
		if err == nil {
			_, err = json.Marshal(s)
			expect.NoError(t, err)
		}
	})
}
