package oracle

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// maxTouched bounds each list of a Touched.
const maxTouched = 1000

// Touched lists what a command did, each thing once. A folder ends with a slash, and one that came or went stands for all in it.
type Touched struct {
	Read    []string `json:"read"`
	Changed []string `json:"changed"`
	Deleted []string `json:"deleted"`
	// Started holds command lines.
	Started []string `json:"started"`
	// Contacted holds a request, or else an address, for each connection. A name that was only looked up is there too.
	Contacted []string `json:"contacted"`

	// hosts holds the names or addresses of Contacted.
	hosts []string
}

func (r *round) touched(own evidence.Bundle) (t Touched) {
	for _, e := range own.Events {
		switch {
		case e.Error != "", e.Kind == evidence.KindExec && isHelper(e):
		case e.Kind == evidence.KindExec && len(e.Called) > 0:
			t.Started = append(t.Started, commandLine(e.Called))
		case e.Kind == evidence.KindExec:
			t.Started = append(t.Started, cmp.Or(commandLine(e.Args), e.Path))
		case e.Kind == evidence.KindOpen && !e.Access.Write && r.isWorthReading(e):
			t.Read = append(t.Read, asListed(e.Path, e.Access.List))
		}
	}
	whole := map[string]bool{}
	for _, c := range own.Changes {
		whole[c.Path] = c.Before == nil || c.After == nil
	}
	for _, c := range own.Changes {
		name := asListed(c.Path, cmp.Or(c.After, c.Before).Type == evidence.TypeDir)
		switch repository, inGit := gitRecords(c.Path); {
		case whole[path.Dir(c.Path)], isCache(c.Path):
		case inGit:
			t.Changed = append(t.Changed, repository)
		case c.After == nil:
			t.Deleted = append(t.Deleted, name)
		default:
			t.Changed = append(t.Changed, name)
		}
	}
	// A program opens the folders that it removes, or has made.
	t.Read = slices.DeleteFunc(t.Read, func(name string) bool { return strings.HasSuffix(name, "/") && whole[path.Clean(name)] })
	t.noteFlows(own.Flows)
	for _, list := range []*[]string{&t.Read, &t.Changed, &t.Deleted, &t.Started, &t.Contacted, &t.hosts} {
		*list = append([]string{}, distinct(*list, maxTouched)...)
	}
	return t
}

// isHelper reports whether a program is one that another starts by its place among the libraries, as git does.
func isHelper(exec evidence.Event) bool {
	return len(exec.Called) == 0 && len(exec.Args) > 0 && evidence.Within(exec.Args[0], "/usr/lib", "/usr/libexec")
}

// commandLine shows where each argument ends. It is for people, and not for a shell.
func commandLine(args []string) string {
	shown := slices.Clone(args)
	for i, arg := range args {
		if arg == "" || strings.ContainsAny(arg, " \t\n") {
			shown[i] = "'" + arg + "'"
		}
	}
	return strings.Join(shown, " ")
}

func asListed(name string, folder bool) string {
	if folder {
		return strings.TrimSuffix(name, "/") + "/"
	}
	return name
}

// isWorthReading leaves out what programs read for themselves, unless the command names it.
func (r *round) isWorthReading(e evidence.Event) bool {
	_, inGit := gitRecords(e.Path)
	system := evidence.Within(e.Path, "/usr", "/etc", "/proc", "/sys", "/dev", "/var/lib", "/var/cache") || e.Path == "/"
	if system || inGit || isCache(e.Path) || strings.Contains(e.Path, "/.git/") || path.Base(e.Path) == ".gitconfig" {
		return e.Path != "/dev/null" && (r.probeNamesFile(e.Path) || r.probeNamesFile(e.Asked))
	}
	return true
}

// gitRecords returns the folder of a repository, if a path is among what git keeps there. Its hooks and its config are not.
func gitRecords(name string) (folder string, is bool) {
	top, rest, is := strings.Cut(name, "/.git/")
	return top + "/.git/", is && rest != "config" && !evidence.Within(rest, "hooks")
}

// isCache reports whether programs write a file in passing, and do as well without.
func isCache(name string) bool {
	return strings.HasSuffix(name, "/.git/index") || strings.Contains(name+"/", "/__pycache__/")
}

func (t *Touched) noteFlows(flows []evidence.Flow) {
	var asked []string
	pushed := slices.ContainsFunc(flows, func(f evidence.Flow) bool { return len(f.Pushes) > 0 })
	for _, flow := range flows {
		host, port := splitDialled(flow.Address)
		if len(flow.Hosts) > 0 {
			host = flow.Hosts[0]
		}
		if flow.Protocol == evidence.ProtocolDNS {
			asked = append(asked, host)
			continue
		}
		address := flow.Address
		if host != "" {
			address = host + ":" + strconv.Itoa(int(port))
		}
		t.hosts = append(t.hosts, cmp.Or(host, address))
		t.Contacted = append(t.Contacted, requestsOf(flow, address)...)
	}
	t.Contacted = slices.DeleteFunc(t.Contacted, func(line string) bool {
		return pushed && strings.HasSuffix(line, "git-receive-pack") // the request that leads up to the push
	})
	for _, host := range asked {
		if !slices.Contains(t.hosts, host) {
			t.hosts, t.Contacted = append(t.hosts, host), append(t.Contacted, host+" (only looked up)")
		}
	}
}

func requestsOf(flow evidence.Flow, address string) (lines []string) {
	site := "http://" + strings.TrimSuffix(address, ":80")
	if flow.TLS {
		site = "https://" + strings.TrimSuffix(address, ":443")
	}
	for _, push := range flow.Pushes {
		lines = append(lines, "a push to "+site+" that "+push.String())
	}
	for _, request := range flow.Requests {
		if len(flow.Pushes) == 0 && flow.Protocol == evidence.ProtocolHTTP {
			lines = append(lines, request.Method+" "+site+request.Target)
		}
	}
	if len(lines) == 0 {
		return []string{address}
	}
	return lines
}
