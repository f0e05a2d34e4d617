package layers

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/sandbox"
)

// maxMentioned caps a file of data that a script only names.
const maxMentioned = 256 << 10

// A search follows one hook or server through its scripts.
type search struct {
	*gatherer
	from source
	seen map[string]bool
	// text holds the command and all of its scripts.
	text strings.Builder
	Needs
}

func (in *gatherer) search(from source) *search {
	return &search{gatherer: in, from: from, seen: map[string]bool{}}
}

// bring takes what a command needs: its scripts, the files and variables that those name, and their
// programs. The command is a program with its arguments if direct is set, and otherwise one line for a shell.
// It runs in dir, or else in the workspace.
func (in *gatherer) bring(from source, direct bool, dir string, command []string) (Needs, error) {
	dir = resolveIn(cmp.Or(dir, "."), evidence.Workspace)[0]
	s := in.search(from)
	var words []string
	for _, word := range command {
		words = append(words, in.withFolders(word))
	}
	line := strings.Join(words, " ")
	s.callsGit(strings.Join(command, " "))
	if direct {
		s.addProgram(words[0])
		s.Asks = slices.Contains([]string{"curl", "wget"}, path.Base(words[0]))
	} else {
		words = s.readShell(line)
	}
	for _, word := range words {
		for _, name := range resolveIn(word, dir) {
			if strings.Contains(word, "/") && !slices.Contains(words, "cd") {
				s.noteMissing(name)
			}
			if err := s.follow(name, RoleOther); err != nil {
				return s.Needs, err
			}
		}
	}
	s.readsVariables(strings.Join(command, " "))
	err := s.followMentions(line, dir)
	s.findTested()
	return s.Needs, err
}

// findTested notes a file that was left out and whose presence a script tests, which no trace shows.
func (s *search) findTested() {
	const test = `(?:\s-[efrs] +|(?:exists\w*|is_?[fF]ile)\()`
	text := s.text.String()
	for _, name := range s.LeftOut {
		base := quoteName(path.Base(name))
		tests := []string{test + `[^\n;&|]*` + base + `\b`, base + `\b.*\.(?:exists|is_file)\(`}
		for _, variable := range regexp.MustCompile(`(\w+) *=[^\n;]*`+base+`\b`).FindAllStringSubmatch(text, -1) {
			tests = append(tests, test+`["${]*`+variable[1]+`\b`, `\b`+variable[1]+`\.(?:exists|is_file)\(`)
		}
		// One that is only loaded if it is there holds keys, and no rules.
		if !strings.HasPrefix(base, `\.env`) && regexp.MustCompile(strings.Join(tests, "|")).MatchString(text) {
			s.Tested = append(s.Tested, name)
		}
	}
}

// withFolders is withPlaces, and also fills in each variable of the settings or of this machine that holds a path.
func (in *gatherer) withFolders(text string) string {
	return regexp.MustCompile(`\$\w+|\$\{\w+\}`).ReplaceAllStringFunc(in.Variables.withPlaces(text), func(use string) string {
		name, value := strings.Trim(use, "${}"), ""
		if in.Variables.mayTake(name) {
			value = in.places.text(in.host.Getenv(name))
		}
		for _, t := range in.parsed() {
			value = cmp.Or(t.root.Get("env", name).Text(), value)
		}
		value = in.Variables.withPlaces(value)
		if strings.HasPrefix(value, "/") {
			return value
		}
		return use
	})
}

// noteMissing notes a file that is not on the user's machine either.
// That is known only if the settings lie in their real home or project.
func (s *search) noteMissing(name string) {
	known := s.from.root != "" && evidence.Within(name, evidence.Workspace) ||
		s.from.home+s.from.root != "" && evidence.Within(name, evidence.Home)
	if known && !strings.ContainsAny(name, "$`*") && s.at(name) == nil &&
		s.onHost(s.from, name) == "" && !slices.Contains(s.Missing, name) {
		s.Missing = append(s.Missing, name)
	}
}

// follow takes the file at a path in the sandbox, if it is one that a command may need, and goes on through a script.
func (s *search) follow(name string, role Role) error {
	isKernels := slices.ContainsFunc([]string{"/proc", "/sys", "/dev"}, func(dir string) bool { return evidence.Within(name, dir) })
	if s.seen[name] || sandbox.InSystem(name) || isKernels || path.Dir(name) == "/etc" {
		return nil
	}
	s.seen[name] = true
	if s.at(name) == nil {
		found := s.onHost(s.from, name)
		switch {
		case !IsRegular(found):
			return nil
		case isInstalled(found):
			s.add(Program{Name: name, Host: absolute(found)})
			return nil
		case s.mayTake(found, name):
			if !isScript(found) {
				role = RoleMentioned
			}
			if err := s.take(s.from, found, name, role, false); err != nil {
				return err
			}
		}
	}
	t := s.at(name)
	if t == nil {
		s.LeftOut = append(s.LeftOut, name)
		return nil
	}
	if !isScript(t.Source) {
		return nil
	}
	if t.Role == RoleMentioned {
		t.Role = role
	}
	return s.readScript(t)
}

// mayTake lets through any script, and only such data as the repository shares or as lies with the settings.
// A guard names the very files that it guards.
func (s *search) mayTake(found, name string) bool {
	if top, _ := RepositoryOf(absolute(s.from.root)); s.from.root != "" && evidence.Within(name, evidence.Workspace) &&
		!evidence.Within(RealPath(found), RealPath(cmp.Or(top, s.from.root))) {
		return false
	}
	if isScript(found) {
		return isScript(RealPath(found))
	}
	info, err := os.Lstat(found)
	base := path.Base(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxMentioned ||
		s.isSettings(base) || base == HooksFile || s.isLogin(base) {
		return false
	}
	isRules := hasExtension(base, ".json .jsonc .yaml .yml .toml .txt .conf .cfg .ini .list .csv .md .rego .jq .awk")
	withSettings := evidence.Within(name, s.folder(s.from.layer)) || s.besideScript(name)
	if info.Size() == 0 { // a marker
		return withSettings || evidence.Within(name, evidence.Workspace) && !strings.HasPrefix(base, ".env")
	}
	// The name of a folder that a link leads to may be what makes it private.
	return (evidence.Within(name, evidence.Workspace) || withSettings && isRules) &&
		!s.isPrivate(found) && !s.isPrivate(RealPath(found))
}

// besideScript reports whether a file lies in the folder of one of the scripts, unless that is the whole home.
func (s *search) besideScript(name string) bool {
	return path.Dir(name) != evidence.Home && slices.ContainsFunc(s.taken, func(t *taken) bool {
		return s.seen[t.Name] && path.Dir(t.Name) == path.Dir(name)
	})
}

func (s *search) readScript(t *taken) error {
	text, interpreter := s.withFolders(t.Content), Shebang(t.Source)
	if i := slices.IndexFunc(interpreter, func(word string) bool { return word[0] != '-' && path.Base(word) != "env" }); i >= 0 {
		s.addProgram(s.places.text(interpreter[i]))
	}
	if len(interpreter) > 0 && strings.HasSuffix(firstLine(t.Source), "\r\n") {
		s.Broken = "the first line of " + t.Source + " ends in a carriage return; save it with Unix line endings"
	}
	if hasExtension(t.Name, ".sh .bash") || strings.HasSuffix(strings.Join(interpreter, " "), "sh") {
		s.readShell(text)
	} else {
		s.readOther(text)
	}
	s.callsGit(t.Content)
	s.readsVariables(t.Content)
	return s.followMentions(text, path.Dir(t.Name))
}

// variableUse matches a variable that a shell reads, and any name that looks like one.
var variableUse = regexp.MustCompile(
	`(?:\$\{?|\benv[.:]|(?:environ|getenv|env|ENV)(?:\.get|\.fetch)?[(\[]["'])([A-Z][A-Z0-9_]+)|` +
		`\b([A-Z][A-Z0-9]*_[A-Z0-9_]+)`)

func (in *gatherer) readsVariables(text string) {
	for _, use := range variableUse.FindAllStringSubmatch(text, -1) {
		in.variables[use[1]+use[2]] = true
	}
}

func isSource(name string) bool {
	return hasExtension(name, ".sh .bash .zsh .py .js .mjs .cjs .ts .mts .rb .pl .php .lua")
}

func isScript(name string) bool { return isSource(name) || len(Shebang(name)) > 0 }

var (
	// mention matches what could be a path in any language.
	mention    = regexp.MustCompile(`~?[\w./@+-]+`)
	importLine = regexp.MustCompile(`(?m)^.*(?:\b(?:import|require|require_relative)\b| from ["']| -m ).*$`)
	// globbed matches a folder's name, and the pattern or the call by which a script goes through it.
	globbed = regexp.MustCompile(`([\w.-]+)["']?(?:/["']?|["']\)?(?:, *|\.r?glob\()["'])([\w.-]*\*[\w.*-]*)|` +
		`(?:listdir|readdir\w*|find )[^\n]*?([\w.-]+)["']\)`)
)

// A reading is the text of a command or a script, in which to look for the names of files.
type reading struct {
	text, imports string
	// globs holds the patterns for the files in a folder, by the folder's name.
	globs map[string][]string
	seen  map[string]bool
}

// followMentions takes the files that a text names. A script may join a path from pieces, or change its folder first,
// so a file counts if the text has each part of its path from the script's folder, the project or the home.
func (s *search) followMentions(text, dir string) (err error) {
	s.text.WriteString(text + "\n")
	r := reading{text, strings.Join(importLine.FindAllString(text, -1), "\n"), map[string][]string{}, map[string]bool{}}
	for _, found := range globbed.FindAllStringSubmatch(text, -1) {
		folder := found[1] + found[3]
		r.globs[folder] = append(r.globs[folder], cmp.Or(found[2], "*"))
	}
	unquoted := strings.NewReplacer(`"`, "", `'`, "", `\ `, " ").Replace(text) // in any language
	for _, word := range slices.Compact(slices.Sorted(slices.Values(mention.FindAllString(unquoted, -1)))) {
		if strings.HasPrefix(word, "/") || strings.HasPrefix(word, "~/") {
			name := resolveIn(word)[0]
			s.noteMissing(name)
			err = cmp.Or(err, s.follow(name, RoleMentioned))
		}
	}
	for _, start := range []string{dir, path.Dir(dir), path.Dir(path.Dir(dir)), evidence.Workspace, evidence.Home} {
		if strings.Count(start, "/") > 1 || start == evidence.Workspace {
			err = cmp.Or(err, s.explore(r, start))
		}
	}
	return err
}

func (s *search) explore(r reading, dir string) (err error) {
	const deepest = 10
	if r.seen[dir] || strings.Count(dir, "/") > deepest {
		return nil
	}
	r.seen[dir] = true
	entries, _ := os.ReadDir(s.onHost(s.from, dir)) // it may be no folder
	for _, entry := range entries {
		base, name := entry.Name(), path.Join(dir, entry.Name())
		stem, isModule := strings.TrimSuffix(base, path.Ext(base)), isSource(base) || path.Ext(base) == ".json"
		imported := (isModule || entry.IsDir()) && names(r.imports, stem) ||
			isModule && slices.Contains([]string{"__init__", "__main__", "index"}, stem) && names(r.imports, path.Base(dir))
		matched := slices.ContainsFunc(r.globs[path.Base(dir)], func(glob string) bool { return matches(glob, base) })
		if slices.Contains([]string{".git", "node_modules", ".venv", "venv"}, base) || !imported && !matched && !names(r.text, base) {
			continue
		}
		err = cmp.Or(err, s.follow(name, RoleMentioned))
		if imported || !matched {
			err = cmp.Or(err, s.explore(r, name))
		}
	}
	return err
}

// names reports whether a text has a name, and not as a part of a longer word.
func names(text, name string) bool {
	inWord := func(i int) bool { return i >= 0 && i < len(text) && wordByte.Match([]byte{text[i]}) }
	for from := 0; name != ""; from++ {
		i := strings.Index(text[from:], name)
		if i < 0 {
			break
		}
		from += i
		if !inWord(from-1) && !inWord(from+len(name)) {
			return true
		}
	}
	return false
}

var wordByte = regexp.MustCompile(`[\w-]`)
