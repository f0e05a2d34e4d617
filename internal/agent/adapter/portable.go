package adapter

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/goal"
)

// PortableSettings returns the user's settings at config without all that never
// enters a sandbox, so that they can go to another machine. Paths are relative
// to a settings folder; for a lone settings file there is one. Given these in
// the place of config, Open returns an adapter with the same digest.
func PortableSettings(name, config string) (files []goal.File, err error) {
	base, _ := splitMode(name)
	d, err := load(base)
	if err != nil || d.Settings == nil {
		return nil, err
	}
	in := &intake{settings: d.Settings, trees: map[string]*object{}}
	if err := in.read(config); err != nil {
		return nil, err
	}
	for _, target := range slices.Sorted(maps.Keys(in.trees)) {
		content, err := in.Syntax.write(in.trees[target])
		if err != nil {
			return nil, err
		}
		files = append(files, goal.File{Path: path.Base(target), Content: content})
	}
	for _, file := range in.copied {
		file.Path = strings.TrimPrefix(file.Path, strings.TrimSuffix(path.Dir(in.Files[0]), "/")+"/")
		files = append(files, file)
	}
	return files, nil
}
