package adapter

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// A Detection tells what this machine and a repository have of a built-in CLI.
type Detection struct {
	Name string
	// Install is the command that installs it.
	Install string
	// Program is empty if it is not on the search path.
	Program string
	// Project holds its settings files in the repository, relative to it, and User those in the home folder.
	Project, User []string
}

// Detect looks for each built-in CLI and its settings. It goes by names alone:
// it runs no program, and opens no file.
func Detect(search, home, project string) ([]Detection, error) {
	var all []Detection
	for _, name := range Names() {
		d, err := load(name)
		if err != nil {
			return nil, err
		}
		found := Detection{Name: name, Install: d.Install, Program: (&survey{search: search}).find(d.Program)}
		if d.Settings != nil {
			for _, file := range d.Settings.InRepository() {
				if isRegular(filepath.Join(project, file)) {
					found.Project = append(found.Project, file)
				}
			}
			for _, file := range d.Settings.Files {
				if rest, ok := strings.CutPrefix(file, evidence.Home+"/"); ok && home != "" && isRegular(filepath.Join(home, rest)) {
					found.User = append(found.User, filepath.Join(home, rest))
				}
			}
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
