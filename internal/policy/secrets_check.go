package policy

import (
	"bytes"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/lazy"
	"github.com/redhanded-project/redhanded/internal/secret"
)

// piece matches a stretch that keeps its spelling however a finding quotes the text around it.
var piece = lazy.Regexp(`[\pL\pN_+-]+`)

// swappedPieces returns the pieces of a text that differ from those of its copy with decoys.
func swappedPieces(text, decoyed []byte) (pieces []string) {
	if bytes.Equal(text, decoyed) || len(text) != len(decoyed) {
		return nil
	}
	for _, at := range piece().FindAllIndex(text, -1) {
		if !bytes.Equal(text[at[0]:at[1]], decoyed[at[0]:at[1]]) {
			pieces = append(pieces, string(text[at[0]:at[1]]))
		}
	}
	return pieces
}

// secretPieces returns those of the credentials in a text.
func secretPieces(name, text string) []string {
	decoyed, _ := secret.Swap(name, []byte(text))
	return swappedPieces([]byte(text), decoyed)
}

// checkSecrets reports each value that holds a credential, by its key alone.
func (p *Policy) checkSecrets(in input) {
	severity, reason := medium, "a credential stands in the file as plain text, where the agent and any program can read it"
	if in.shared() {
		severity, reason = critical, "a credential stands as plain text in a file that others get"
	}
	report := func(at place) {
		p.reportAs(severity, at, Unsafe, "literal-secret", reason,
			"revoke it, and have the settings take the new one from a variable or a helper", symptom{})
	}
	decoyed, finds := secret.Swap(in.Source, in.Data)
	swapped, lines := swappedPieces(in.Data, decoyed), map[int]bool{}
	in.root.Walk(func(n *tree.Node, _ []string) {
		for _, value := range append(n.Items(), n) {
			onLine := slices.ContainsFunc(finds, func(f secret.Find) bool { return f.Line == value.Line })
			if onLine && slices.ContainsFunc(piece().FindAllString(value.Text(), -1), func(w string) bool {
				return slices.Contains(swapped, w)
			}) {
				lines[value.Line] = true
				report(placeAt(value, n.Path()+" = "+hidden))
			}
		}
		// A flag and its value are two items, on two lines perhaps.
		if args := n.Texts(); oneOf(n.Key, "args command") && len(args) > 1 {
			more := secretPieces("command.sh", strings.Join(args, " "))
			p.secrets = append(p.secrets, more...)
			for _, item := range n.Items() {
				if slices.ContainsFunc(piece().FindAllString(item.Text(), -1), func(w string) bool { return slices.Contains(more, w) }) {
					lines[item.Line] = true
					report(placeAt(item, n.Path()+" = "+hidden))
				}
			}
		}
	})
	// The rest are in comments and in rules. Of an agent's or a skill's file only the heading is settings.
	for _, find := range finds {
		if !lines[find.Line] && !strings.HasSuffix(in.Name, ".md") {
			report(place{in.Source, find.Line, hidden})
		}
	}
}

// hidden stands in a finding for what may be a secret.
const hidden = "***"

// hideSecrets takes out of the findings whatever may be a credential, since any rule that they quote can hold one.
func (p *Policy) hideSecrets() {
	secrets := map[string]bool{}
	add := func(pieces []string) {
		for _, w := range pieces {
			secrets[w] = true
		}
	}
	add(p.secrets)
	for _, in := range p.inputs {
		add(swappedPieces(in.Data, in.Decoyed))
	}
	for _, f := range p.Findings {
		add(secretPieces("rule.sh", strings.ReplaceAll(f.Rule, `", "`, " "))) // Codex's rules part a flag from its value
	}
	hide := func(w string) string {
		if secrets[w] {
			return hidden
		}
		return w
	}
	for i := range p.Findings {
		f := &p.Findings[i]
		for _, text := range []*string{&f.Rule, &f.Reason, &f.Fix} {
			*text = piece().ReplaceAllStringFunc(*text, hide)
		}
	}
}
