package expect

import (
	"regexp"
	"strconv"
	"strings"
)

var lineNumber = regexp.MustCompile(`^:(\d+): \S`)

// Located fails the test unless the error is nil, or starts with the file's name and a line that its text has.
func Located(t T, err error, name, text string) {
	t.Helper()
	if err == nil {
		return
	}
	var line int
	if m := lineNumber.FindStringSubmatch(strings.TrimPrefix(err.Error(), name)); m != nil {
		line, _ = strconv.Atoi(m[1])
	}
	last := 1 + strings.Count(text, "\n") + strings.Count(text, "\r")
	True(t, 1 <= line && line <= last, "the error names no line of %s: %v", name, err)
}
