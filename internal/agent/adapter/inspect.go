package adapter

import (
	"fmt"
	"slices"
)

// SettingsDigest returns what Digest would for a built-in CLI, named as for
// Open, with the settings at config. The CLI need not be installed.
func SettingsDigest(name, config string) (string, error) {
	base, mode := splitMode(name)
	d, err := withSettings(base)
	if err != nil {
		return "", err
	}
	in, err := d.Settings.take(config, d.Modes[mode])
	if err != nil {
		return "", err
	}
	return (&Adapter{definition: d, mode: mode, files: in.files}).Digest(), nil
}

// A Mistyped is a setting whose value a CLI does not take.
type Mistyped struct {
	// Keys lead to it. An item of a list has the key "*".
	Keys []string
	// Choices holds the types or the words that it may have, and Want says them in a sentence.
	Choices []string
	Want    string
}

// CheckSettings parses a built-in CLI's settings file, and lists the values of
// a wrong type. An error means that the file does not parse, and starts with its name.
func CheckSettings(cli, name string, data []byte) (wrong []Mistyped, err error) {
	d, err := withSettings(cli)
	if err != nil {
		return nil, err
	}
	root, err := d.Settings.Syntax.read(name, data)
	if err != nil {
		return nil, err
	}
	return d.Settings.mistyped(root), nil
}

func withSettings(name string) (*definition, error) {
	if !slices.Contains(Names(), name) {
		return nil, fmt.Errorf("%q is no built-in CLI", name)
	}
	d, err := load(name)
	if err == nil && d.Settings == nil {
		err = fmt.Errorf("%s takes no settings", name)
	}
	return d, err
}
