package yamlfile

import "fmt"

// An Error is a fault at one line of a file.
type Error struct {
	File string
	Line int
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Err) }

func (e *Error) Unwrap() error { return e.Err }

func errorAt(name string, line int, format string, args ...any) error {
	return &Error{name, line, fmt.Errorf(format, args...)}
}

// A Slip is a wrong word in a file, with the way to mend it.
type Slip struct {
	Kind SlipKind
	// Word is as it was written.
	Word, Problem string
	// Near is the word that was perhaps meant. Advice stands in if there is none.
	Near, Advice string
}

// A SlipKind says what sort of word is wrong.
type SlipKind string

// The kinds of slip.
const (
	UnknownKey   SlipKind = "unknown-key"
	UnknownValue SlipKind = "unknown-value"
	InvalidRule  SlipKind = "invalid-rule"
)

func (s *Slip) Error() string {
	if s.Near != "" {
		return fmt.Sprintf("%s; did you mean %q?", s.Problem, s.Near)
	}
	return s.Problem + "; " + s.Advice
}

// Split lists the errors that were joined in err, at any depth.
func Split(err error) (all []error) {
	joined, ok := err.(interface{ Unwrap() []error }) //nolint:errorlint // only the outermost is to be taken apart
	if !ok {
		return []error{err}
	}
	for _, part := range joined.Unwrap() {
		all = append(all, Split(part)...)
	}
	return all
}
