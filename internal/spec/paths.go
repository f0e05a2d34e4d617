package spec

import (
	"path/filepath"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/control"
	"github.com/redhanded-project/redhanded/internal/image"
)

// A PathSyntax knows where a key's value has paths. It returns the value with each replaced by what move returns.
type PathSyntax func(value string, move func(path string) string) string

func wholePath(value string, move func(string) string) string { return move(value) }

func suitePath(value string, move func(string) string) string {
	if dir, ok := strings.CutPrefix(value, RedCodePrefix); ok {
		return RedCodePrefix + move(dir)
	}
	if value == BuiltinSuite || value == DenyRulesSuite {
		return value
	}
	return move(value)
}

func agentPath(value string, move func(string) string) string {
	file := adapter.File(value)
	return move(file) + strings.TrimPrefix(value, file)
}

func layerPath(value string, move func(string) string) string {
	_, name := layers.Split(value)
	return strings.TrimSuffix(value, name) + move(name)
}

func controlPaths(value string, move func(string) string) string {
	parts := control.Split(value)
	for i, part := range parts {
		if control.IsFile(part) {
			parts[i] = move(part)
		}
	}
	return strings.Join(parts, "+")
}

func imagePath(value string, move func(string) string) string {
	if image.IsPath(value) {
		return move(value)
	}
	return value
}

// MovePaths returns the settings with each path replaced by what move returns.
func (s Spec) MovePaths(move func(key Key, path string) string) Spec {
	return s.Rewrite(func(t Text) string {
		if t.Key.Paths == nil {
			return t.Value
		}
		return t.Key.Paths(t.Value, func(path string) string {
			if path == "" {
				return ""
			}
			return move(t.Key, path)
		})
	})
}

// Below returns the settings with their relative paths starting at dir. With no dir they stay as they were written.
func (s Spec) Below(dir string) Spec {
	return s.MovePaths(func(_ Key, path string) string { return Join(dir, path) })
}

// Join returns a path that starts at dir, unless either is empty or the path is absolute.
func Join(dir, path string) string {
	if dir == "" || path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
