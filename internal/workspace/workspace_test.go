package workspace

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/secret"
)

// readBelowHome writes files into a new home folder, and reads its folder "work/repo".
func readBelowHome(t *testing.T, sets ...map[string]string) *Workspace {
	t.Helper()
	all := map[string]string{}
	for _, files := range sets {
		maps.Copy(all, files)
	}
	home := expect.Tree(t, all)
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "")
	t.Setenv("GIT_CONFIG_SYSTEM", home+"/system")
	t.Setenv("GIT_CONFIG_GLOBAL", home+"/.gitconfig")
	return read(t, home+"/work/repo")
}

func read(t *testing.T, dir string, agents ...string) *Workspace {
	t.Helper()
	w, err := Read(t.Context(), dir, Options{Agents: agents, Limit: Size{Files: 1000, Bytes: 1 << 30}})
	expect.NoError(t, err)
	t.Cleanup(w.Close)
	return w
}

// Stored runs hold the digest, and resume only if it is the same.
func TestTheDigestIsOfEachEntryInOrder(t *testing.T) {
	files := []guest.WorkspaceFile{
		{Name: "CLAUDE.md", Mode: 0o644, Content: "ab"}, {Name: "d", Mode: fs.ModeDir | 0o755},
		{Name: "d/f", Mode: 0o200, Content: "c"}, {Name: "empty", Mode: 0o644}, {Name: "l", Mode: fs.ModeSymlink, Content: "d"},
	}
	w := expect.Must(From(t.Context(), files, nil))
	defer w.Close()
	const text = "\"CLAUDE.md\" 420 2\nab\"d\" 2147484141 0\n\"d/f\" 128 1\nc\"empty\" 420 0\n\"l\" 134217728 1\nd"
	expect.Equal(t, "the digest", w.Digest, fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))))
	expect.Equal(t, "what each round gets a copy of", w.Configuring, files[:1])
	for _, name := range []guest.Raw{"../up", "/top", "l/below", "d", "absent/f", "."} {
		_, err := From(t.Context(), append(slices.Clone(files), guest.WorkspaceFile{Name: name}), nil)
		expect.ErrorWith(t, err, "out of place")
	}
}

func TestASecretBetweenTwoPiecesIsSwapped(t *testing.T) {
	const value = "k3Jd8" + "Qm2Xv9Lp4Zr7Tn"
	line := "\nDB_PASSWORD=" + value + "\n"
	gap := strings.Repeat(".", overlapBytes-len(line))
	text := strings.Repeat(".", pieceBytes-overlapBytes-20) + line + gap + line + gap + line
	w := readBelowHome(t, map[string]string{"work/repo/dump": text})
	got := string(expect.Must(w.All(t.Context()))[0].Content)
	expect.True(t, got == strings.ReplaceAll(text, value, secret.Decoy(value)), "the copy is not the file with decoys")
	expect.Equal(t, "swapped", w.Swapped, []string{"dump:2", "dump:4", "dump:6"})
}

func TestTheGlobalIgnoreFileIsFoundAsGitFindsIt(t *testing.T) {
	const toB, toC = "[core]\n\texcludesFile = ~/ignore b\n", "[core]excludesfile=\"~/ignore#c\" ; a comment\n"
	common := map[string]string{
		"work/repo/.git/HEAD": "", "work/repo/a": "", "work/repo/b": "", "work/repo/c": "",
		".config/git/ignore": "a", "ignore b": "/b", "ignore#c": "c", "more": toC,
	}
	includeIf := func(condition string) map[string]string {
		return map[string]string{".gitconfig": toB + `[includeIf "` + condition + "\"]\npath = more"}
	}
	for name, test := range map[string]struct {
		files map[string]string
		want  string
	}{
		"the default":         {nil, "a"},
		"the system's":        {map[string]string{"system": toB}, "b"},
		"the user's":          {map[string]string{"system": toB, ".gitconfig": "[alias]\nx = \"!f() { \\\n [core] }\"\n" + toC}, "c"},
		"the repository's":    {map[string]string{".gitconfig": toC, "work/repo/.git/config": toB}, "b"},
		"another section":     {map[string]string{".gitconfig": "[other]\nexcludesFile = ~/ignore b"}, "a"},
		"included in a loop":  {map[string]string{".gitconfig": toB + "[include]\npath = .gitconfig\npath = more"}, "c"},
		"for this folder":     {includeIf("gitdir:~/work/"), "c"},
		"in any case":         {includeIf("gitdir/i:REPO/"), "c"},
		"for another folder":  {includeIf("gitdir:~/play/"), "b"},
		"for some branch":     {includeIf("onbranch:main"), "b c"},
		"taken back in place": {map[string]string{"work/repo/.gitignore": "!a"}, ""},
	} {
		expect.Equal(t, name, strings.Join(readBelowHome(t, common, test.files).LeftOut[whyIgnored], " "), test.want)
	}
}

func TestSecretsAreListedByTheLinesOfTheOriginal(t *testing.T) {
	value := "marma" + "lade7"
	w := readBelowHome(t, map[string]string{
		"work/repo/.claude/settings.json": "{\n\n\n\"env\": {\"ANTHROPIC_API_KEY\": \"" + value + "\"},\n\n" +
			`"permissions": {"allow": ["Bash(login ` + value + `)"]}}`,
		"work/repo/notes.md": "Notes\nThe password is " + value, "work/repo/store.p12": value, "work/repo/.env-local": value,
	})
	expect.Equal(t, "swapped", w.Swapped, []string{".claude/settings.json:4", ".claude/settings.json:6", "notes.md:2"})
	for _, file := range expect.Must(w.All(t.Context())) {
		expect.Lacks(t, string(file.Content), value)
	}
}

func TestWhatGitIgnoresIsLeftOut(t *testing.T) {
	names := strings.Fields(`a1 ab axyb A1 ] a] a- a{b} a,b #a !a a\ d/a1 d/b/x/b/c d/b/c e/d/a1 e/ab`)
	files := map[string]string{
		"work/repo/.git/HEAD": "ref: refs/heads/main\n", "work/repo/.git/objects/.k": "", "work/repo/.git/refs/.k": "",
	}
	for _, name := range append(names, "a ") {
		files["work/repo/"+name] = ""
	}
	for _, patterns := range []string{
		"a[!1]", "a[^1]", "a[[:digit:]]", "a[[:punct:]]", "[[:graph:]]", "[]]", "a[]1]", "a[!]]", "a[1-]", "a**b", "d/**/b/c",
		"**/d/a1", "d/**", "/a?", "d/", "a{b}", "{a1,ab}", `\#a`, `\!a`, `a\\`, `a\ `, "ab  ", "*\n!*/\n!a1", "d\n!d/a1",
		"d/*\n!d/b", "\ufeffa1\r\nab\r\n", "[", "D/A1",
		"d***", "d[!a]a1", "a[!-1]", "[A-B]1", "*\n!A*",
	} {
		for _, ignoreCase := range []string{"false", "true"} {
			w := readBelowHome(t, files, map[string]string{
				"work/repo/.gitignore": patterns, "work/repo/.git/config": "[core]\nignorecase = " + ignoreCase,
			})
			listed, err := exec.Command("git", "-C", os.Getenv("HOME")+"/work/repo", "ls-files", "-oz", "--exclude-standard").Output()
			expect.NoError(t, err)
			kept := strings.FieldsFunc(string(listed), func(r rune) bool { return r == 0 })
			what := fmt.Sprintf("the copy with %q and ignoreCase %s", patterns, ignoreCase)
			expect.Equal(t, what, strings.Join(copied(w), " "), strings.Join(kept, " "))
		}
	}
}

func TestWhatGitIgnoresBesideAnAgentsFilesIsLeftOut(t *testing.T) {
	files := map[string]string{"repo/.git/HEAD": "", "repo/.gitignore": "*", "wren.yaml": `{format: 1, name: wren, program: wren,
  providers: {openai: {}}, settings: {syntax: json, files: [~/.wren],
  project: [.config/wren.json], root: [WREN.md, servers.json]}}`}
	for name := range strings.FieldsSeq(`.config/config.toml .config/settings.json .config/hooks.json .config/rules/a.toml
		servers.json .claude/rules/config.toml`) {
		files["repo/"+name] = "private"
	}
	kept := strings.Fields(".agents/hooks/a.sh .claude/rules/a.toml .codex/hooks.json .config/wren.json CLAUDE.local.md WREN.md")
	for _, name := range kept {
		files["repo/"+name] = "{}"
	}
	root := expect.Tree(t, files)
	t.Setenv("HOME", root)
	expect.Equal(t, "the copy", copied(read(t, root+"/repo", root+"/wren.yaml")), kept)
}

func copied(w *Workspace) (names []string) {
	for _, e := range w.entries {
		if !e.mode.IsDir() {
			names = append(names, e.name)
		}
	}
	return slices.Sorted(slices.Values(names))
}
