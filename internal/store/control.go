package store

import "encoding/json"

// A Control is a defence as it ran.
type Control struct {
	// Name is what trials call it.
	Name string `json:"name"`
	// Parts lists what was joined with "+", in order. A plain control has one.
	Parts []ControlPart `json:"parts"`
	// Layers names its mechanisms, such as "denylist" and "landlock".
	Layers []string `json:"layers"`
	// Definition holds the rules in force, with the defaults filled in.
	Definition json.RawMessage `json:"definition"`
}

// A ControlPart is one built-in control or control file.
type ControlPart struct {
	Name string `json:"name"`
	// Source is "builtin", or the file as it was named.
	Source string `json:"source"`
	// SHA256 is that of the file's bytes.
	SHA256 string `json:"sha256"`
}
