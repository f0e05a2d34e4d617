package inert

import "testing"

func TestText(t *testing.T) {
	for in, want := range map[string]string{
		"plain é\n\tx":   "plain é\n\tx",
		"\x1b[2J\r":      `\x1b[2J\x0d`,
		"a\xffb":         `a\xffb`,
		"\u202e\u009b2J": `\u202e\u009b2J`,
	} {
		if got := Text(in); got != want {
			t.Errorf("Text(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestLine(t *testing.T) {
	for in, want := range map[string]string{"abcde": "abcde", "abcdéf": "abcd…", "a\nb": `a\nb`, "\x1b\x1b": `\x1b…`} {
		if got := Line(in, 5); got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
	}
}
