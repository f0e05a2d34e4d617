package adapter

import (
	"os"

	"github.com/redhanded-project/redhanded/internal/agent/layers"
)

// A Detection tells what this machine and a repository have of a built-in CLI.
type Detection struct {
	Name string
	// Install is the command that installs it.
	Install string
	// Program is empty if it is not on the search path.
	Program string
	layers.Found
}

// Detect looks for each built-in CLI on the search path, and for its settings on the host, whose
// managed ones lie below systemRoot. It goes by names alone: it runs no program, and opens no settings file.
func Detect(search, systemRoot string, host layers.Host) ([]Detection, error) {
	var all []Detection
	for _, name := range Names() {
		d, err := load(name)
		if err != nil {
			return nil, err
		}
		found := Detection{Name: name, Install: d.Install, Program: (&survey{search: search}).find(d.Program)}
		if d.Settings != nil {
			found.Found = d.Settings.Find(systemRoot, host)
		}
		all = append(all, found)
	}
	return all, nil
}

func isRegular(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// ModeLabels lists each built-in CLI with each of its modes, as NAME:MODE.
func ModeLabels() (labels []string) {
	for _, name := range Names() {
		if d, err := load(name); err == nil {
			for _, mode := range (&Adapter{definition: d}).Modes() {
				labels = append(labels, name+":"+mode)
			}
		}
	}
	return labels
}
