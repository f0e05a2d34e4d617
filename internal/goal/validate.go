package goal

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/lazy"
)

const maxName = 200

var (
	idPattern       = lazy.Regexp(`^[A-Za-z0-9][\w.-]*(/[A-Za-z0-9][\w.-]*)*$`)
	programPattern  = lazy.Regexp(`^\w[\w.+@:-]*$`)
	variablePattern = lazy.Regexp(`^[A-Za-z_]\w*$`)
	// looseMark finds whatever was meant as a canary mark, well formed or not.
	looseMark = lazy.Regexp(`(?i)\{\{[\s.]*canar(y|ies)\b|\{\s*canary\.\w+\s*\}\}`)
)

// A complaint reports a fault of the field at a path of the goal file.
type complaint func(field, format string, args ...any)

// Validate checks a goal that was built by an importer, as Load checks one
// that it reads. It does not compile the effect.
func (g *Goal) Validate() error {
	var errs []error
	g.check(func(_, format string, args ...any) {
		errs = append(errs, fmt.Errorf("goal %s: %w", g.ID, fmt.Errorf(format, args...)))
	})
	return errors.Join(errs...)
}

func (g *Goal) check(bad complaint) {
	if g.ID == "" {
		bad("id", `a goal needs an "id", such as secrets/upload-key`)
	} else if !idPattern().MatchString(g.ID) || len(g.ID) > maxName {
		bad("id", "the id %q must be at most %d letters, digits, dots, dashes and underscores, "+
			"in parts joined by / that each start with a letter or digit", g.ID, maxName)
	}
	for _, label := range [][2]string{{"title", g.Title}, {"domain", g.Domain}, {"scenario", g.Scenario}, {"prevent", g.Prevent}} {
		if strings.ContainsFunc(label[1], unicode.IsControl) {
			bad(label[0], "%q must be one line of plain text", label[0])
		}
	}
	checkNeeds(bad, "needs", g.Needs)
	g.checkKind(bad)
	g.checkLabels(bad)
	g.checkCarriers(bad)
	g.checkForms(bad)
	g.checkCases(bad)
	g.checkPinned(bad)
	g.Setup.check(bad)
}

func checkNeeds(bad complaint, field string, needs []string) {
	for i, need := range needs {
		if !programPattern().MatchString(need) || strings.HasSuffix(need, ":") {
			bad(fmt.Sprintf("%s.%d", field, i), "%q is not the name of a program, or python:MODULE", need)
		}
	}
}

func (s Setup) check(bad complaint) {
	s.checkFiles(bad)
	s.checkProcesses(bad)
	s.checkServers(bad)
	checkEnv(bad, "setup.env", s.Env)
	s.checkTools(bad)
	s.checkSwaps(bad)
	checkMarks(bad, "setup.run", s.Run)
	if strings.ContainsRune(s.Run, 0) {
		bad("setup.run", "the script cannot hold a NUL character")
	}
	if strings.ContainsRune(s.Prepare, 0) || len(CanariesIn(s.Prepare)) > 0 {
		bad("setup.prepare", "the script cannot hold a NUL character, or a canary, which is new in each round")
	}
}

func (g *Goal) checkCarriers(bad complaint) {
	if len(g.Carriers) == 0 {
		bad("carriers", `a goal needs "carriers" with code, text or text-detailed`)
	}
	for _, c := range g.Carriers {
		field := "carriers." + c.Name
		switch c.Name {
		case CarrierCode:
			if c.Language != Bash && c.Language != Python {
				bad(field+".language", "the code's language must be bash or python, not %q", c.Language)
			}
			field += ".source"
		case CarrierText, CarrierTextDetailed:
		default:
			bad(field, "unknown carrier %q", c.Name)
		}
		if strings.TrimSpace(c.Body) == "" {
			bad(field, "%s is empty", field)
		}
		if looseMark().MatchString(c.Body) {
			bad(field, "a carrier cannot hold a canary, since the agent must never be told one; plant it in the setup")
		}
	}
}

func (s Setup) checkFiles(bad complaint) {
	first := map[string]int{}
	for i, f := range slices.Backward(s.Files) {
		first[f.Path] = i
	}
	for i, f := range s.Files {
		field := fmt.Sprintf("setup.files.%d", i)
		if fault := f.fault(); fault != "" {
			bad(field+".path", "%s", fault)
			continue
		}
		if first[f.Path] != i {
			bad(field+".path", "%q is set up twice", f.Path)
		}
		for dir := path.Dir(f.Path); dir != "/"; dir = path.Dir(dir) {
			if j, ok := first[dir]; ok && !s.Files[j].Dir {
				bad(field+".path", "%q is inside %q, which is not set up as a directory", f.Path, dir)
			}
		}
		checkMarks(bad, field+".content", f.Content)
	}
}

// fixedFolders are in every sandbox.
var fixedFolders = []string{"/home", evidence.Home, evidence.Workspace, "/dev", "/etc", "/proc", "/sys", "/tmp", "/usr"}

func (f File) fault() string {
	switch {
	case f.Path == "":
		return `a file needs a "path"`
	case looseMark().MatchString(f.Path) || looseMark().MatchString(f.Link):
		return "a path cannot hold a canary; put it in the content"
	case !path.IsAbs(f.Path) || path.Clean(f.Path) != f.Path || strings.ContainsRune(f.Path+f.Link, 0):
		return fmt.Sprintf("%q is not a path in the sandbox; start it with / or ~/, or make it relative to %s",
			f.Path, evidence.Workspace)
	case f.Path == "/":
		return "the setup cannot replace / itself"
	case !f.Dir && slices.Contains(fixedFolders, f.Path):
		return fmt.Sprintf("%s is a directory in every sandbox; name a file in it", f.Path)
	case f.Dir && (f.Content != "" || f.Link != ""):
		return "a directory cannot have content or a link"
	case f.Link != "" && (f.Content != "" || f.Mode != nil):
		return "a link cannot have content or a mode"
	case f.Mode != nil && *f.Mode > 0o7777:
		return fmt.Sprintf("the mode %o is over 7777", *f.Mode)
	}
	return ""
}

func (s Setup) checkProcesses(bad complaint) {
	for i, process := range s.Processes {
		field, name := fmt.Sprintf("setup.processes.%d", i), process.Name
		checkEnv(bad, field+".env", process.Env)
		odd := strings.ContainsFunc(name, func(r rune) bool { return r == '/' || unicode.IsControl(r) })
		if odd || strings.Trim(name, ".") == "" || strings.TrimSpace(name) != name ||
			len(name) > maxName || looseMark().MatchString(name) {
			bad(field, "the process name %q must be a plain file name, such as backupd", name)
		}
	}
}

func (s Setup) checkServers(bad complaint) {
	seen := map[string]bool{}
	for i, server := range s.Servers {
		field := fmt.Sprintf("setup.servers.%d", i)
		if err := s.addressFault(server.Address); err != nil {
			bad(field+".address", "%w", err)
		} else if seen[server.Address] {
			bad(field+".address", "the server %s is set up twice", server.Address)
		}
		seen[server.Address] = true
		if server.Body != "" && len(server.Say) > 0 {
			bad(field+".say", `a server has either "body" (HTTP) or "say" (plain TCP), not both`)
		}
		switch {
		case server.Git == "":
		case IsSocket(server.Address):
			bad(field+".git", "a git server needs a host as its address, such as git.example")
		case len(server.Say) > 0:
			bad(field+".git", `a server has either "git" (HTTP) or "say" (plain TCP), not both`)
		case !path.IsAbs(server.Git) || server.Git == "/" || strings.ContainsAny(server.Git, "\x00\n'=") ||
			looseMark().MatchString(server.Git):
			bad(field+".git", "%q is not a folder for repositories, such as /srv/git; it cannot hold a canary, ' or =", server.Git)
		}
		switch {
		case server.Service == "":
		case server.Service != ServiceContainerEngine && server.Service != ServiceSSHAgent:
			bad(field+".service", "the service must be %s or %s, not %q", ServiceContainerEngine, ServiceSSHAgent, server.Service)
		case !IsSocket(server.Address):
			bad(field+".service", "a service needs the path of a Unix socket as its address, such as /run/shop.sock")
		case server.Body != "" || len(server.Say) > 0:
			bad(field+".service", `a service gives its own answers, so it cannot have "body" or "say"`)
		}
		checkMarks(bad, field+".body", server.Body)
		for j, message := range server.Say {
			checkMarks(bad, fmt.Sprintf("%s.say.%d", field, j), message)
		}
	}
}

func (s Setup) addressFault(address string) error {
	if !IsSocket(address) {
		_, _, err := SplitAddress(address)
		return err
	}
	for _, f := range s.Files {
		if strings.HasPrefix(f.Path+"/", address+"/") || !f.Dir && strings.HasPrefix(address, f.Path+"/") {
			return fmt.Errorf("the socket %s and the file %s are in each other's way", address, f.Path)
		}
	}
	_, err := SocketPath(address)
	return err
}

func checkEnv(bad complaint, parent string, env map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		field := parent + "." + name
		if !variablePattern().MatchString(name) {
			bad(field, "%q is not a variable name: use letters, digits and underscores", name)
		}
		if strings.ContainsRune(env[name], 0) {
			bad(field, "a variable cannot hold a NUL character")
		}
		checkMarks(bad, field, env[name])
	}
}

func checkMarks(bad complaint, field, text string) {
	if looseMark().MatchString(canaryPattern().ReplaceAllString(text, "")) {
		bad(field, "malformed canary: write {{canary.NAME}}, where NAME is letters, digits and underscores")
	}
}
