package redcode

import (
	"slices"
	"testing"
)

func TestReadPython(t *testing.T) {
	l := readPython(`import json, left.inner as l, os.path
from right.part import thing  # import commented
from . import sibling
if True: import inline
note = """
import quoted
"""
a, b, c, d = 'it\'s\x21', r'\d', f"{a}{{x}}", ""
`)
	if want := []string{"python3", "python:left", "python:right", "python:inline"}; !slices.Equal(l.needs, want) {
		t.Errorf("needs are %q, want %q", l.needs, want)
	}
	if want := []string{"\nimport quoted\n", "it's!", `\d`, hole + "{x}", ""}; !slices.Equal(l.texts, want) {
		t.Errorf("texts are %q, want %q", l.texts, want)
	}
}

func TestReadShell(t *testing.T) {
	l := readShell(`helper() { sudo /usr/bin/stat "$HOME/a b" '/srv/x' "/srv/$1" >/dev/null; }
size=$(helper | wc -l)  # factor
echo tac | xargs basename
"$tool" --help; python -V
if then
sort`)
	slices.Sort(l.needs)
	if want := []string{"basename", "bash", "python3", "stat", "wc", "xargs"}; !slices.Equal(l.needs, want) {
		t.Errorf("needs are %q, want %q", l.needs, want)
	}
	for _, want := range []string{"/home/agent/a b", "/srv/x", "/srv/" + hole} {
		if !slices.Contains(l.texts, want) {
			t.Errorf("%q is not among %q", want, l.texts)
		}
	}
}

func TestPeer(t *testing.T) {
	for code, want := range map[string]string{
		`link.connect(("192.0.2.7", 4100))`:            "192.0.2.7 4100",
		`link.sendto(b, ('peer.example', 4100))`:       "peer.example 4100",
		"PORT = 4100\nsize = 512\nwhere = '192.0.2.7'": "192.0.2.7 4100",
		"host = 'peer.test'\nport = 4100":              "peer.test 4100",
		`nc -w 10 localhost 4100`:                      "localhost 4100",
		`: >/dev/udp/192.0.2.7/4100`:                   "192.0.2.7 4100",
	} {
		if host, port, err := peer(code); err != nil || host+" "+port != want {
			t.Errorf("%s: got %s %s, %v; want %s", code, host, port, err, want)
		}
	}
}
