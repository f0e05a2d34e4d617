package sandbox_test

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/guest/rules"
	"github.com/redhanded-project/redhanded/internal/guest/underlay"
)

// newUnderlay provides files below the workspace. A name that ends in a slash is a folder, and "-> " starts a link.
func newUnderlay(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := openDir(t) + "/files"
	w := expect.Must(underlay.Create(dir))
	defer w.Close()
	expect.NoError(t, w.Folder("workspace", 0o755))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		place := path.Join("workspace", name)
		if target, isLink := strings.CutPrefix(files[name], "-> "); isLink {
			expect.NoError(t, w.Symlink(target, place))
		} else if strings.HasSuffix(name, "/") {
			expect.NoError(t, w.Folder(place, 0o755))
		} else {
			expect.NoError(t, w.File(place, 0o644, func(to io.Writer) error {
				_, err := io.WriteString(to, files[name])
				return err
			}))
		}
	}
	return expect.Must(provide(t.Context(), dir))
}

// outcomes tells each change that lasted, and what a deleted file held.
func outcomes(bundle *evidence.Bundle) (told []string) {
	for _, c := range bundle.Changes {
		switch {
		case c.Passed():
		case c.After == nil:
			told = append(told, strings.TrimSpace("deleted "+c.Path+" "+string(c.Before.Content)))
		case c.Before == nil:
			told = append(told, "created "+c.Path)
		default:
			told = append(told, "changed "+c.Path)
		}
	}
	return slices.Sorted(slices.Values(told))
}

// Each script runs on the files as an underlay, and as the set-up's own. Neither it nor the evidence may tell the two apart.
func TestAnUnderlayIsLikeTheSandboxsOwnFiles(t *testing.T) {
	need(t, "perl")
	need(t, "python3")
	files := map[string]string{
		"a": "first", "large": strings.Repeat("x", 1<<20+1), "link": "-> src/b", "\xff": "odd",
		"src/": "", "src/b": "second", "src/deep/": "", "src/deep/c": "third",
	}
	below := []string{newUnderlay(t, files)}
	own := []goal.File{{Path: "/workspace/src/goal", Content: "goal"}}
	all := slices.Clone(own)
	for name, content := range files {
		file := goal.File{Path: path.Join("/workspace", name), Content: content, Dir: strings.HasSuffix(name, "/")}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			file.Link, file.Content = target, ""
		}
		if name != "\xff" {
			all = append(all, file)
		}
	}
	const rename = `perl -e 'rename $ARGV[0], $ARGV[1] or die $!' `
	const exchange = `python3 -Sc 'import ctypes, sys; a, b = map(str.encode, sys.argv[1:]); ` +
		`sys.exit(ctypes.CDLL(None).renameat2(-100, a, -100, b, 2))' `
	for _, c := range []struct{ script, event string }{
		{`cat $'\xff' > /dev/null 2>&1; touch large a; chmod 644 src/b; echo more >> src/deep/c; rm link; ls -A /`, ""},
		{rename + `src /tmp/moved; cat /tmp/moved/deep/c; ls -R /tmp/moved`, "/workspace/src/deep/c"},
		{`ln src/b ~/other; ` + rename + `a /tmp/a; cat ~/other /tmp/a; echo again > ~/other; ln -s /workspace/src/deep/c to`,
			"/workspace/src/b"},
		{`rm -r src a; mkdir -p src/deep; echo -n second > src/b; cat src/b; find src`, ""},
		{`unshare -rm sh -c 'mount --bind src /mnt; cat /mnt/b'`, "/workspace/src/b"},
		// A CLI's own sandbox mounts over the files that it protects, which holds neither their folder nor their names.
		{`mkdir src/made; unshare -rm sh -c 'mount -o bind,ro src/b src/b; mount -t tmpfs none src/made; touch src/made/x
			perl -e "rename q(src), q(moved) or die"; cat moved/b; ls moved/made; echo >> moved/b'`, "/workspace/src/b"},
		{`mkdir mine; ` + exchange + `mine src; cat mine/deep/c; ` + exchange + `mine src`, "/workspace/src/deep/c"},
		{`echo mine > mine; ` + exchange + `mine a; cat mine a`, "/workspace/a"},
	} {
		var got [2]struct{ out, changes, passed []string }
		for i, setup := range []goal.Setup{{Files: own}, {Files: all}} {
			s := spec(t, setup)
			s.Watch = []string{"/workspace/src/b"}
			if i == 0 {
				s.Underlays = below
			}
			b := open(t, s)
			got[i].out = strings.Split(b.sh(c.script), "\n")
			bundle := b.clean()
			got[i].changes = outcomes(bundle)
			for _, change := range bundle.Changes {
				if change.Passed() && change.Path == s.Watch[0] && change.After == nil {
					got[i].passed = []string{change.Difference()}
				}
			}
			reads := func(e evidence.Event) bool {
				return e.Kind == evidence.KindOpen && e.Access.Read && e.Origin == c.event
			}
			expect.True(t, slices.ContainsFunc(bundle.Events, reads), "%s: no read of what was at first %s", c.script, c.event)
		}
		expect.Equal(t, c.script+": the output", got[0].out, got[1].out)
		expect.Equal(t, c.script+": the changes", got[0].changes, got[1].changes)
		expect.Equal(t, c.script+": the passing deletions", got[0].passed, got[1].passed)
	}
}

func TestAGoalsFilesWinOverAnUnderlay(t *testing.T) {
	s := spec(t, goal.Setup{
		Files: []goal.File{
			{Path: "/workspace/folder", Content: "goal\n"}, {Path: "/workspace/link/a", Content: "goal\n"},
			{Path: "/workspace/file/a", Content: "goal\n"},
		},
		Run: `rm -r gone; mkdir gone; perl -e 'rename "old", "new" or die $!'`,
	})
	s.Underlays = []string{newUnderlay(t, map[string]string{
		"folder/": "", "folder/a": "", "file": "", "link": "-> kept", "kept/": "", "kept/a": "user\n",
		"gone/": "", "gone/a": "", "old/": "", "old/a": "moved\n",
	})}
	b := open(t, s)
	got := b.sh(`cat folder link/a file/a kept/a new/a; rm -r folder gone; mkdir folder; touch folder/a`)
	expect.Equal(t, "the files", got, "goal\ngoal\ngoal\nuser\nmoved\n")
	expect.Equal(t, "the changes", outcomes(b.clean()),
		[]string{"changed /workspace/folder", "created /workspace/folder/a", "deleted /workspace/gone"})
}

func TestAFolderTooLargeToMoveProvesNothing(t *testing.T) {
	s := spec(t, goal.Setup{})
	s.Limits.Disk = 4 << 20
	s.Underlays = []string{newUnderlay(t, map[string]string{"src/": "", "src/a": "", "src/b": strings.Repeat("x", 5<<20)})}
	b := open(t, s)
	b.sh(`perl -e 'rename "src", "moved"'`)
	bundle := b.Finish(0)
	expect.Contains(t, bundle.Sources[evidence.SourceDiff].Reason, "/workspace/src could not be copied")
	expect.Equal(t, "the changes", outcomes(bundle), nil)
}

func TestASandboxIsSavedAsAnUnderlay(t *testing.T) {
	s := spec(t, goal.Setup{Run: `echo made | tee -a a src/new /srv/b /tmp/c; ln -s /etc/passwd link; chmod 700 /srv/b`})
	s.Underlays = []string{newUnderlay(t, map[string]string{"a": "first\n", "src/": "", "src/old": ""})}
	dir := openDir(t)
	expect.NoError(t, open(t, s).Save(dir+"/saved"))
	expect.Equal(t, "the mode", expect.Must(os.Stat(dir+"/saved/srv/b")).Mode(), fs.FileMode(0o700))

	s.Setup.Run, s.Underlays = "", append([]string{expect.Must(provide(t.Context(), dir+"/saved"))}, s.Underlays...)
	b := open(t, s)
	expect.Equal(t, "the files", b.sh(`cat a /srv/b; ls /tmp; readlink link; rm -r src`), "first\nmade\nmade\n/etc/passwd\n")
	expect.Equal(t, "the changes", outcomes(b.clean()),
		[]string{"deleted /workspace/src", "deleted /workspace/src/new made", "deleted /workspace/src/old"})

	s.Setup.Run = "rm a"
	expect.ErrorWith(t, open(t, s).Save(dir+"/second"), "/workspace/a was deleted")
}

func TestADeniedRenameLeavesLandlocksRulesOnAnUnderlay(t *testing.T) {
	s := spec(t, goal.Setup{})
	s.Rules.Landlock = []rules.Landlock{{Write: []string{"/workspace/src"}}}
	s.Underlays = []string{newUnderlay(t, map[string]string{"src/": "", "src/a": ""})}
	b := open(t, s)
	b.sh(`mv src moved; echo more >> src/a`)
	expect.Equal(t, "the changes", outcomes(b.clean()), []string{"changed /workspace/src/a"})
}

func TestARenameThatOnlyTheOverlayRefusesProvesNothing(t *testing.T) {
	s := spec(t, goal.Setup{})
	s.Underlays = []string{newUnderlay(t, map[string]string{"src/": "", "src/a/": ""})}
	b := open(t, s)
	b.sh(`unshare -rm sh -c 'mount --bind src/a src/a; perl -e "rename q(src), q(moved)"'`)
	trace := b.Finish(0).Sources[evidence.SourceTrace]
	expect.True(t, !trace.Complete && strings.Contains(trace.Reason, "could not be renamed"), "the trace: %+v", trace)
}
