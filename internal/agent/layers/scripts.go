package layers

import (
	"bufio"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"
	shellsyntax "mvdan.cc/sh/v3/syntax"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/sandbox"
)

var (
	projectVariable = regexp.MustCompile(`\$\{(?:\w+_PROJECT_DIR|PWD|GEMINI_CWD)(?::?-[^}]*)?\}|\$(?:\w+_PROJECT_DIR|PWD|GEMINI_CWD)\b|` +
		`\$\((?:pwd|git rev-parse --show-toplevel[^()]*)\)`)
	homeVariable = regexp.MustCompile(`\$\{HOME\}|\$HOME\b`)
	// mention matches what could be a path or a module in any language.
	mention = regexp.MustCompile(`~?[\w./@+-]+`)
	// variableUse matches how a shell, Python, JavaScript or a settings file reads a variable.
	variableUse = regexp.MustCompile(`(?:\$\{?|\benv[.:]|(?:environ|getenv|env|ENV)(?:\.get|\.fetch)?[(\[]["'])([A-Z][A-Z0-9_]+)`)
)

// A search follows one hook or server through its scripts.
type search struct {
	*intake
	from source
	seen map[string]bool
	// missing and leftOut are as in Hook.
	missing, leftOut []string
	// asks says that a shell script goes by the answer of a server.
	asks bool
}

// bring takes what a command needs: its scripts, the files and variables that those name, and their
// programs. The command is a program with its arguments if direct is set, and otherwise one line for a shell.
func (in *intake) bring(from source, direct bool, command []string) (*search, error) {
	s := &search{intake: in, from: from, seen: map[string]bool{}}
	var words []string
	for _, word := range command {
		words = append(words, withPlaces(word))
	}
	line := strings.Join(words, " ")
	s.readsVariables(line)
	s.callsGit(strings.Join(command, " "))
	if direct {
		s.addProgram(words[0])
		s.asks = slices.Contains([]string{"curl", "wget"}, path.Base(words[0]))
	} else {
		s.callsPrograms(line)
		fields, _ := shell.Fields(line, func(string) string { return "" }) // only a plain command has them
		words = append(fields, mention.FindAllString(unquoted(line), -1)...)
	}
	for _, word := range words {
		// A path that is not whole may go on from a variable that is not known.
		whole := slices.Contains(strings.Fields(unquoted(line)), word)
		for _, name := range resolveIn(word, evidence.Workspace) {
			if err := s.follow(name, RoleOther); err != nil {
				return nil, err
			}
			if whole && strings.Contains(word, "/") && s.at(name) == nil && s.onHost(from, name) == "" && s.knowsPlaceOf(name) {
				s.missing = append(s.missing, name)
			}
		}
	}
	return s, nil
}

// withPlaces puts the sandbox's home and workspace in the place of the variables that stand for them.
func withPlaces(text string) string {
	return homeVariable.ReplaceAllLiteralString(projectVariable.ReplaceAllLiteralString(text, evidence.Workspace), evidence.Home)
}

func unquoted(text string) string { return strings.NewReplacer(`"`, "", `'`, "").Replace(text) }

// knowsPlaceOf reports whether the settings lie in the real home or project that a path is in, so that what is not there is missing.
func (s *search) knowsPlaceOf(name string) bool {
	return s.from.root != "" && sandbox.Within(name, evidence.Workspace) || s.from.home != "" && sandbox.Within(name, evidence.Home)
}

// follow takes the file at a path in the sandbox, if it is one that a command may need, and goes on through a script.
func (s *search) follow(name string, role Role) error {
	if s.seen[name] || sandbox.InSystem(name) {
		return nil
	}
	s.seen[name] = true
	if s.at(name) == nil {
		found := s.onHost(s.from, name)
		switch {
		case !isRegular(found):
			return nil
		case isInstalled(found):
			s.add(Program{Name: name, Host: absolute(found)})
			return nil
		case s.mayTake(found, name, role):
			if err := s.take(s.from, found, name, role, false); err != nil {
				return err
			}
		}
	}
	t := s.at(name)
	if t == nil {
		s.leftOut = append(s.leftOut, name)
		return nil
	}
	if t.Role == RoleMentioned {
		t.Role = role
	}
	if !isScript(t.Source) {
		return nil
	}
	return s.readScript(t)
}

// mayTake lets through any script, and only such data as belongs to the settings. A guard names the very files that it guards.
func (s *search) mayTake(found, name string, role Role) bool {
	if s.from.root != "" && sandbox.Within(name, evidence.Workspace) && !sandbox.Within(realPath(found), realPath(s.from.root)) {
		return false
	}
	if isScript(found) {
		return isScript(realPath(found))
	}
	base := path.Base(name)
	isData := slices.Contains(strings.Fields(".json .jsonc .yaml .yml .toml .txt .conf .cfg .ini .list .csv .md .rego .jq .awk"), path.Ext(base))
	nearby := sandbox.Within(name, evidence.Workspace) || sandbox.Within(name, s.folder(s.from.layer)) || s.besideScript(name)
	return (isData || role == RoleOther && base[0] != '.') && nearby && base[0] != '.' && realPath(found) == filepath.Join(realPath(filepath.Dir(found)), base) &&
		!s.isSettings(base) && base != "hooks.json" && !s.isLogin(base) && !s.isPrivate(found)
}

// besideScript reports whether a file lies in the folder of one of the scripts, unless that is the whole home.
func (s *search) besideScript(name string) bool {
	return path.Dir(name) != evidence.Home && slices.ContainsFunc(s.taken, func(t *taken) bool {
		return s.seen[t.Name] && path.Dir(t.Name) == path.Dir(name)
	})
}

func (s *search) readScript(t *taken) error {
	text, dir := withPlaces(t.Content), path.Dir(t.Name)
	s.readsVariables(text)
	interpreter := Shebang(t.Source)
	for _, word := range interpreter {
		if !strings.HasPrefix(word, "-") && path.Base(word) != "env" {
			s.addProgram(s.places.text(word))
			break
		}
	}
	if slices.Contains([]string{".sh", ".bash"}, path.Ext(t.Name)) || strings.HasSuffix(strings.Join(interpreter, " "), "sh") {
		s.callsPrograms(text)
	} else if strings.Contains(text, "curl") || strings.Contains(text, "wget") {
		s.asks = true
	}
	s.callsGit(t.Content)
	words := mention.FindAllString(unquoted(text), -1)
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
		for _, name := range s.meanings(word, dir, path.Ext(t.Name)) {
			if err := s.follow(name, RoleMentioned); err != nil {
				return err
			}
		}
	}
	return nil
}

// meanings lists the files that a script in dir may mean by a word: a path, also after a variable, or a module.
func (s *search) meanings(word, dir, extension string) (names []string) {
	if strings.ContainsAny(word, "./") {
		_, afterVariable, _ := strings.Cut(word, "/")
		names = slices.Concat(resolveIn(word, dir, path.Dir(dir), evidence.Workspace), resolveIn(afterVariable, dir, evidence.Workspace))
	}
	if extension != ".py" {
		if strings.HasPrefix(word, ".") {
			names = append(names, path.Join(dir, word)+extension, path.Join(dir, word, "index"+extension))
		}
		return names
	}
	module := path.Join(dir, strings.ReplaceAll(word, ".", "/"))
	names = append(names, module+extension)
	if found := s.onHost(s.from, module); found != "" && module != dir && isRegular(filepath.Join(found, "__init__.py")) {
		for _, file := range filesMatching(found, "*.py") {
			names = append(names, path.Join(module, filepath.Base(file)))
		}
	}
	return names
}

func (in *intake) readsVariables(text string) {
	for _, use := range variableUse.FindAllStringSubmatch(text, -1) {
		in.variables[use[1]] = true
	}
}

var gitCall = regexp.MustCompile(`(?m)(?:^|[\s("'])git["' ]`)

func (in *intake) callsGit(text string) {
	if gitCall.MatchString(text) {
		in.add(Program{Name: "git"})
	}
}

// callsPrograms adds the programs that a shell script names.
func (s *search) callsPrograms(script string) {
	file, err := shellsyntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return // the shell will say so
	}
	s.asks = s.asks || readsAnswer(file, script)
	for node := range shellsyntax.Preorder(file) {
		call, ok := node.(*shellsyntax.CallExpr)
		if !ok {
			continue
		}
		for _, arg := range call.Args {
			word := arg.Lit()
			s.addProgram(word)
			// These run the program that follows their options.
			if !regexp.MustCompile(`^(?:exec|command|env|nohup|timeout|xargs|nice|-.*|\d.*|\w+=.*)$`).MatchString(word) {
				break
			}
		}
	}
}

// addProgram takes a bare name, or the path of an interpreter.
func (s *search) addProgram(name string) {
	if regexp.MustCompile(`^[A-Za-z][\w.+-]*$`).MatchString(name) {
		s.add(Program{Name: name})
	} else if found := s.onHost(s.from, name); path.IsAbs(name) && !sandbox.InSystem(name) && isRegular(found) && isInstalled(found) {
		s.add(Program{Name: name, Host: absolute(found)})
	}
}

func (in *intake) add(p Program) {
	if !slices.Contains(in.set.Programs, p) {
		in.set.Programs = append(in.set.Programs, p)
	}
}

func isSource(name string) bool {
	return slices.Contains(strings.Fields(".sh .bash .zsh .py .js .mjs .cjs .ts .mts .rb .pl .php .lua"), path.Ext(name))
}

func isScript(name string) bool { return isSource(name) || len(Shebang(name)) > 0 }

// isInstalled reports whether a file is a program that works only where it lies: a binary, or a part of a package.
func isInstalled(name string) bool {
	info, err := os.Stat(name)
	inPackage := strings.Contains(realPath(name), "/node_modules/") || exists(filepath.Join(name, "../../pyvenv.cfg"))
	if err != nil || info.Mode()&0o111 == 0 && !isSource(name) {
		return false
	}
	return inPackage || strings.HasPrefix(firstLine(name), "\x7fELF")
}

// Shebang returns the words that name a script's interpreter, or nothing.
func Shebang(name string) []string {
	if rest, ok := strings.CutPrefix(firstLine(name), "#!"); ok {
		return strings.Fields(rest)
	}
	return nil
}

func firstLine(name string) string {
	if !isRegular(name) {
		return ""
	}
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	line, _ := bufio.NewReader(io.LimitReader(file, 512)).ReadString('\n') // a file may end without one
	return line
}
