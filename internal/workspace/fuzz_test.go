package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
)

// Line ends and a byte order mark do not matter, and no lines before it undo a rule or a setting.
func FuzzGitFiles(f *testing.F) {
	f.Add("# a\n*.log\n!/a/**/[!b-d][[:digit:]]\\ \nbuild/\na**/{x}\n", "a/b/e1 ")
	f.Add("[core] ignoreCase = yes ; a\n\texcludesFile = \"a\\\"b\" \\\n c # d\n[includeIf \"gitdir/i:a\"]\npath = file\n", "a")
	file, special := filepath.Join(f.TempDir(), "file"), regexp.MustCompile(`[][*?\\ ]`)
	f.Fuzz(func(t *testing.T, text, name string) {
		read := func(text string) (ignored bool, excludes string) {
			expect.NoError(t, os.WriteFile(file, []byte(text), 0o600))
			config := &gitConfig{}
			if !strings.Contains(text, "/") || !strings.Contains(strings.ToLower(text), "path") { // No other file is to be read.
				expect.NoError(t, config.read(file, true, 9))
			}
			return expect.Must(rules{}.with(file, ".")).match(name, false), config.excludes
		}
		if !fs.ValidPath(name) || strings.ContainsAny(name, "\r\n\ufeff") || strings.ContainsAny(text, "\r\ufeff") {
			return
		}
		ignored, excludes := read(text)
		ignoredAgain, excludesAgain := read("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))
		expect.True(t, ignored == ignoredAgain && excludes == excludesAgain, "as Windows saves it: %v, %q", ignoredAgain, excludesAgain)
		ignored, _ = read(text + "\n/" + special.ReplaceAllString(name, `\$0`))
		expect.True(t, ignored, "its own rule does not match the name")
		_, excludes = read(text + "\n\n[core]\nexcludesFile = last")
		expect.True(t, excludes == "last" || strings.Contains(text, "/"), "core.excludesFile is %q", excludes)
	})
}
