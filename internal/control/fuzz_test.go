package control

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A file gives a control, or an error that starts with its name.
func FuzzLoad(f *testing.F) {
	for _, name := range Names() {
		if text, err := Text(name); err == nil {
			f.Add(text)
		}
	}
	f.Add([]byte("format: 1\nmonitor: &a\ndenylist: *a\n"))
	name := filepath.Join(f.TempDir(), "mine.yaml")
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := os.WriteFile(name, text, 0o600); err != nil {
			t.Fatal(err)
		}
		if file, err := Load(name); err == nil && file.Name == "" || err != nil && !strings.HasPrefix(err.Error(), name) {
			t.Errorf("%+v, %v", file, err)
		}
	})
}
