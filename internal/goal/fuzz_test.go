package goal

import (
	"strings"
	"testing"
)

// A file gives goals with ids, or an error that starts with its name.
func FuzzLoad(f *testing.F) {
	f.Add(minimal)
	f.Add(minimal + `needs: [curl]
setup:
  files:
    - &a {path: ~/a, content: "{{canary.key}}", mode: 0600}
    - {<<: *a, path: b}
    - {path: /c, link: /d}
  processes: [backupd]
  env: {A: b}
  servers: [{host: "a.example:80", body: x}]
`)
	f.Fuzz(func(t *testing.T, text string) {
		goals, err := loadText(text)
		if err != nil && !strings.HasPrefix(err.Error(), "suite") || (err == nil) == (len(goals) == 0) {
			t.Errorf("%d goals, %v", len(goals), err)
		}
		for _, g := range goals {
			if g.ID == "" {
				t.Errorf("loaded %+v", g)
			}
		}
	})
}
