package harden

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
)

func TestWriteKeepsALinkAndAMode(t *testing.T) {
	root := expect.Tree(t, map[string]string{"dotfiles/s.json": "old", "home/s.json": "-> $ROOT/dotfiles/s.json"})
	target, fresh := filepath.Join(root, "dotfiles/s.json"), filepath.Join(root, "new/folder/s.json")
	expect.NoError(t, os.Chmod(target, 0o660))
	linked := Change{Path: root + "/home/s.json", Old: []byte("old"), New: []byte("new")}
	expect.NoError(t, Write([]Change{linked, {Path: fresh, New: []byte("{}")}}))
	expect.Equal(t, "the link's target", string(expect.Must(os.ReadFile(target))), "new")
	expect.Equal(t, "its mode", expect.Must(os.Stat(target)).Mode().Perm(), 0o660)
	expect.Equal(t, "the new file", string(expect.Must(os.ReadFile(fresh))), "{}")
	expect.Equal(t, "the files beside it", len(expect.Must(os.ReadDir(root+"/dotfiles"))), 1)
}

func TestWriteLosesNoEditOfTheUsers(t *testing.T) {
	root := expect.Tree(t, map[string]string{"a.json": "old", "b.json": "edited since", "c.json": "made since"})
	first := Change{Path: root + "/a.json", Old: []byte("old"), New: []byte("new")}
	for _, stale := range []Change{{Path: root + "/b.json", Old: []byte("old")}, {Path: root + "/c.json"}} {
		expect.ErrorWith(t, Write([]Change{first, stale}), stale.Path+" has changed")
	}
	expect.Equal(t, "the other file", string(expect.Must(os.ReadFile(first.Path))), "old")
}

func TestWriteRefusesTwoChangesToOneFile(t *testing.T) {
	root := expect.Tree(t, map[string]string{"a.json": "old", "b.json": "-> a.json"})
	expect.ErrorWith(t, Write([]Change{
		{Path: root + "/a.json", Old: []byte("old"), New: []byte("1")}, {Path: root + "/b.json", Old: []byte("old"), New: []byte("2")},
	}), "two agents or modes")
}

const randomWord = "q8Zr3LmX0vTb" + "7KwN2pYd5HsJ"

func TestADiffShowsNoSecret(t *testing.T) {
	const password = "Xq7" + "vLm92KdPz4"
	old := "{\"allow\": [\n\"Bash(PGPASSWORD=" + password + " psql:*)\", \"Bash(./deploy " + randomWord + ")\"\n]}\n"
	diff, hidden := Change{Path: ".claude/settings.local.json", Old: []byte(old), New: []byte(old + "\n")}.Diff()
	expect.Contains(t, diff, "--- a/.claude/settings.local.json\n+++ b/.claude/settings.local.json\n", "PGPASSWORD=")
	expect.Lacks(t, diff, password, randomWord)
	expect.True(t, hidden, "the user is not told")
	diff, hidden = Change{Path: "/etc/a.json", New: []byte("{}\n")}.Diff()
	expect.Contains(t, diff, "--- /dev/null\n+++ /etc/a.json\n", "+{}\n")
	expect.True(t, !hidden, "there is no secret to hide")
}
