package cli

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A text is one string among the settings, with the key that holds it.
type text struct {
	key   string
	value *string
}

// texts lists every string of the settings, those of lists and targets included.
func (s *settings) texts() []text { return textsIn("", reflect.ValueOf(s).Elem()) }

func textsIn(key string, value reflect.Value) (texts []text) {
	switch value.Kind() {
	case reflect.String:
		return []text{{key, value.Addr().Convert(reflect.TypeFor[*string]()).Interface().(*string)}}
	case reflect.Slice:
		for i := range value.Len() {
			texts = append(texts, textsIn(key, value.Index(i))...)
		}
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(value.Type()) {
			if key := field.Tag.Get("yaml"); field.IsExported() && key != "-" && !field.Anonymous {
				texts = append(texts, textsIn(key, value.FieldByIndex(field.Index))...)
			}
		}
	}
	return texts
}

// marshal returns the settings as a config file.
func (s *settings) marshal() []byte {
	values := map[string]any{}
	for key, value := range s.fields() {
		if key != "-" && key != "" {
			values[key] = value.Interface()
		}
	}
	data, _ := yaml.Marshal(values) // plain data
	return data
}

// unmarshalSettings reads what marshal wrote.
func unmarshalSettings(data []byte) (*settings, error) {
	var nodes map[string]yaml.Node
	if err := yaml.Unmarshal(data, &nodes); err != nil {
		return nil, err
	}
	s := defaultSettings()
	fields := s.fields()
	for key, node := range nodes {
		field, known := fields[key]
		if !known || key == "-" || key == "" {
			return nil, fmt.Errorf("this redhanded has no setting %q", key)
		}
		if err := node.Decode(field.Addr().Interface()); err != nil {
			return nil, &settingError{key, err}
		}
	}
	return s, nil
}

// movePaths replaces each path among the settings by what move returns. It asks
// anchor which those are, so a new setting is covered once config files know it.
func (s *settings) movePaths(move func(key, name string) (string, error)) error {
	const mark = "\x00"
	probe, err := unmarshalSettings(s.marshal())
	if err != nil {
		return err
	}
	// To anchor, every path now looks relative, with nothing in it to clean away.
	for _, t := range probe.texts() {
		*t.value = strings.NewReplacer("/", "\x01/", "..", "\x02").Replace(*t.value)
	}
	probe.anchor(mark)
	ours := s.texts()
	for i, t := range probe.texts() {
		pieces := strings.Split(strings.NewReplacer("\x01", "", "\x02", "..").Replace(*t.value), mark+"/")
		if len(pieces) == 1 {
			continue
		}
		for j, piece := range pieces[1:] {
			name := existingStart(piece)
			moved, err := move(t.key, name)
			if err != nil {
				return &settingError{t.key, err}
			}
			pieces[j+1] = moved + piece[len(name):]
		}
		*ours[i].value = strings.Join(pieces, "")
	}
	return nil
}

// existingStart cuts what may follow a file's name, as in FILE:MODE and FILE+CONTROL.
func existingStart(piece string) string {
	for end := len(piece); end > 0; end = strings.LastIndexAny(piece[:end], ":+") {
		if _, err := os.Stat(piece[:end]); err == nil {
			return piece[:end]
		}
	}
	return piece
}

// contentDigest is equal on two machines if the folders hold the same, wherever
// they lie and whenever they were written. It passes over the run's own files.
func contentDigest(folders []string, own ...string) string {
	for i := range own {
		own[i] = realPath(own[i])
	}
	hash := sha256.New()
	for _, folder := range folders {
		root := realPath(folder)
		// What cannot be read here cannot be read in the sandbox either.
		_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			isOwn := slices.Contains(own, name)
			if err == nil && entry.IsDir() && isOwn {
				return fs.SkipDir
			}
			if info, err := os.Lstat(name); err == nil && !info.IsDir() && !isOwn {
				target, _ := os.Readlink(name)
				fmt.Fprintf(hash, "%q %v %q %x\n", name[len(root):], info.Mode()&(fs.ModeType|0o100), target, fileDigest(name, info))
			}
			return nil
		})
		fmt.Fprintln(hash)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// fileDigest is nil for what is no regular file, or cannot be read.
func fileDigest(name string, info fs.FileInfo) []byte {
	if !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return nil
	}
	return hash.Sum(nil)
}
