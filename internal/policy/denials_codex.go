package policy

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/agent/toolset"
	"github.com/redhanded-project/redhanded/internal/agent/tree"
)

func (d *denialList) addCodex(file parsedFile) {
	if filepath.Ext(file.Name) == ".rules" {
		d.addCodexRules(file)
	}
	for _, rule := range file.root.Get("rules", "prefix_rules").All() {
		var tokens []string
		for _, item := range rule.Get("pattern").All() {
			tokens = append(tokens, cmp.Or(append(item.Get("any_of").Texts(), item.Get("token").String())...))
		}
		if rule.Get("decision").Equals("forbidden") {
			d.addPrefix(placeAt(cmp.Or(rule.Get("pattern"), rule), "forbidden "+strings.Join(tokens, " ")), tokens)
		}
	}
	for _, item := range file.root.Get("permissions", "filesystem", "deny_read").Items() {
		d.addPath(placeAt(item, "deny_read "+item.String()), Reading, item.String())
	}
	for _, key := range []string{"experimental_network", "network_proxy", "features.network_proxy"} {
		d.addCodexHosts(file.root.At(key))
	}
	for _, profile := range file.root.Get("permissions").Members() {
		first := len(d.list)
		for _, entry := range profile.Get("filesystem").Members() {
			d.addCodexPath(entry, entry.Key)
			for _, below := range entry.Members() {
				d.addCodexPath(below, entry.Key+"/"+below.Key)
			}
		}
		d.addCodexHosts(profile.Get("network"))
		if !slices.Contains(codexProfiles(d.cli, d.roots), profile.Key) {
			d.outOfForce(first, "default_permissions does not choose its profile")
		}
	}
}

// codexProfiles lists the permission profile that the settings choose, and those that it extends.
func codexProfiles(cli agent.Info, roots []parsedFile) (names []string) {
	var next string
	for _, mode := range cli.Settings.Modes {
		next = mode.Name
	}
	for next != "" && !slices.Contains(names, next) {
		names = append(names, next)
		for _, file := range roots {
			next = cmp.Or(file.root.Get("permissions", names[len(names)-1], "extends").Text(), next)
		}
	}
	return names
}

func (d *denialList) addCodexPath(entry *tree.Node, name string) {
	if !oneOf(entry.Text(), "deny none") {
		return
	}
	top, _, _ := strings.Cut(name, "/")
	special := map[string]string{
		":workspace_roots": ".", ":project_roots": ".", ":root": "/", ":slash_tmp": "/tmp", ":tmpdir": "/tmp",
	}
	d.addPath(placeAt(entry, entry.Text()+" "+entry.Key), Reading, cmp.Or(special[top], top)+name[len(top):])
}

func (d *denialList) addCodexHosts(network *tree.Node) {
	for _, entry := range network.Get("domains").Members() {
		if entry.Equals("deny") {
			d.addHost(placeAt(entry, "deny "+entry.Key), entry.Key)
		}
	}
	for _, item := range network.Get("denied_domains").Items() {
		d.addHost(placeAt(item, "denied_domains "+item.String()), item.String())
	}
}

func (d *denialList) addCodexRules(file parsedFile) {
	var p Policy
	list, err := p.parseRules(file.Source, []byte(file.Text))
	if err != nil {
		d.unread(file.File, err.Error())
	}
	if i := slices.IndexFunc(p.Findings, func(f Finding) bool { return f.Problem == Misspelt }); i >= 0 {
		d.unread(file.File, p.Findings[i].Rule+": "+p.Findings[i].Reason)
		return
	}
	for _, rule := range list {
		// A rule that matches nothing has no globs.
		tokens := strings.Fields(strings.TrimSuffix(rule.pattern, " *"))
		if len(rule.globs) > 0 {
			tokens = strings.Split(rule.globs[0], " ")
			for i := range tokens {
				tokens[i] = strings.NewReplacer("\x03", "*", "\x04", " ").Replace(tokens[i])
			}
		}
		if rule.effect == deny {
			d.addPrefix(rule.place, tokens)
		}
	}
}

// addPrefix takes the first words of a command, none of which is shell code.
func (d *denialList) addPrefix(at place, tokens []string) {
	var words []string
	for _, token := range tokens {
		words = append(words, toolset.Quote(token))
	}
	d.addCommand(at, strings.Join(words, " ")+" *")
}
