package layers

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/secret"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// maxCopied caps the bytes of all settings, since every round gets a copy.
const maxCopied = 16 << 20

const notText = "left out of the settings, as it is not text"

// take reads one file for a path in the sandbox. If that is taken, a file that the user has named is an
// error, and any other gives way.
func (in *gatherer) take(s source, name, target string, role Role, named bool) error {
	if other := in.at(target); other != nil {
		if !named || absolute(other.Source) == absolute(name) {
			return nil
		}
		return fmt.Errorf("%s and %s would both be the %s settings, %s: give one another layer, as in project=%[2]s", other.Source,
			name, s.layer, target)
	}
	data, err := in.host.read(name)
	if err != nil {
		return err
	}
	raw, isParsed := data, role == RoleSettings || role == RoleRules && path.Ext(target) == ".json"
	if isParsed || path.Ext(target) == ".md" {
		data = yamlfile.Decode(data)
	}
	if isParsed && s.file == "" {
		data = orEmpty(in.SyntaxOf(target), data)
		raw = orEmpty(in.SyntaxOf(target), raw)
	}
	if !isParsed && !isText(data) {
		in.list(notText, name)
		return nil
	}
	in.size += len(data)
	if in.size > maxCopied {
		return fmt.Errorf("%s: the settings are over the limit of %d MiB: name a copy of the settings file alone", name, maxCopied>>20)
	}
	t := newTaken(s, name, target, role)
	if info, err := os.Stat(name); err == nil && !isParsed {
		t.Mode = uint32(info.Mode().Perm()) | 0o600
	}
	swapped := in.swap(name, data)
	if isParsed {
		swapped = in.swapWords(t, raw, swapped)
	}
	t.data, t.decoyed = data, swapped
	t.Text = in.places.text(string(swapped))
	t.Content = t.Text
	if isParsed {
		err = in.parse(t, raw, swapped)
	} else if path.Ext(target) == ".toml" && role == RoleRules {
		_, err = tree.TOML.Read(name, data)
	}
	in.taken = append(in.taken, t)
	return err
}

func newTaken(s source, name, target string, role Role) *taken {
	part := evidence.Part{Kind: evidence.PartFile, Name: target, Layer: s.layer, Source: name}
	return &taken{from: s, File: File{Part: part, Role: role, Mode: 0o644}}
}

func isText(data []byte) bool { return utf8.Valid(data) && !bytes.Contains(data, []byte{0}) }

func (in *gatherer) swap(name string, data []byte) []byte {
	swapped, finds := secret.Swap(name, data)
	for _, find := range finds {
		in.list("decoys stand for the secrets at", fmt.Sprintf("%s:%d", name, find.Line))
	}
	return swapped
}

// swapWords puts a decoy for each random word in a command or an allow rule, where nothing else says what it is.
func (in *gatherer) swapWords(t *taken, raw, data []byte) []byte {
	original, err := in.SyntaxOf(t.Name).Read(t.Source, raw)
	if err != nil {
		return data // parse tells of it
	}
	original.Walk(func(n *tree.Node, _ []string) {
		if !slices.Contains([]string{"command", "args", "allow", "allowed"}, n.Key) {
			return
		}
		line := strings.Join(n.Texts(), " ")
		for _, word := range randomWords(line) {
			if i := bytes.Index(data, []byte(word)); i >= 0 {
				in.list("decoys stand for the secrets at", fmt.Sprintf("%s:%d", t.Source, 1+bytes.Count(data[:i], []byte("\n"))))
				data = bytes.ReplaceAll(data, []byte(word), []byte(secret.Decoy(word)))
			}
		}
	})
	return data
}

func randomWords(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n\"'():;=,", r) })
	return slices.DeleteFunc(words, func(word string) bool {
		return !looksRandom(word) || strings.Count(word, "-")+strings.Count(word, "_") >= 2
	})
}

// WithDecoys returns a text from a settings file as it may be shown: with a decoy for each secret and each random word.
func WithDecoys(name, text string) string {
	swapped, _ := secret.Swap(name, []byte(text))
	safe := string(swapped)
	for _, word := range randomWords(text) {
		safe = strings.ReplaceAll(safe, word, secret.Decoy(word))
	}
	return safe
}

// parse gives a file its trees: the user's, and that with decoys, the sandbox's paths, and nothing that leads past the gateway.
func (in *gatherer) parse(t *taken, data, swapped []byte) (err error) {
	syntax := in.SyntaxOf(t.Name)
	if t.original, err = in.readOwn(syntax, t.Source, data); err != nil {
		return err
	}
	if t.Role == RoleSettings && !in.host.AnyTypes {
		if err := in.check(t.Source, t.original); err != nil {
			return err
		}
	}
	root, err := syntax.Read(t.Source, swapped)
	if err != nil {
		return fmt.Errorf("%w, once its secrets are decoys", err)
	}
	t.root = in.places.node(root, "")
	if dropped := in.scrub(t.root, in.Remove); len(dropped) > 0 {
		in.list("left out of "+t.Source+", as they may hold a key or lead past the gateway", dropped...)
	}
	return nil
}

// maxKept caps the file in which a CLI keeps its trust, beside the history of every project.
const maxKept = 256 << 20

// takeKept takes a few keys of the file in which the CLI keeps its trust.
// Nothing else of it is looked at, since it holds the user's login.
func (in *gatherer) takeKept(s source) error {
	name := filepath.Join(s.home, strings.TrimPrefix(in.TrustFile, evidence.Home))
	if !IsRegular(name) || in.at(in.TrustFile) != nil {
		return nil
	}
	data, err := yamlfile.ReadRegular(name, maxKept)
	if err != nil {
		return err
	}
	if !gjson.ValidBytes(data) {
		return fmt.Errorf("%s: not valid JSON", name)
	}
	kept, err := tree.JSON.Read(name, []byte(in.pick(gjson.ParseBytes(data), nil)))
	if err != nil || len(kept.All()) == 0 {
		return err
	}
	text, _ := tree.JSON.Write(kept) // it was JSON
	swapped, finds := secret.Swap(name, []byte(text))
	if len(finds) > 0 {
		in.list("decoys stand for the secrets at", name)
	}
	t := newTaken(s, name, in.TrustFile, RoleRules)
	t.data, t.decoyed = []byte(text), swapped
	in.taken = append(in.taken, t)
	return in.parse(t, []byte(text), swapped)
}

// pick returns, as JSON, no more than the keys to keep of an object, which may be far over the limits of a settings file.
func (in *gatherer) pick(object gjson.Result, at []string) string {
	const deepest = 3
	var kept []string
	object.ForEach(func(key, member gjson.Result) bool {
		here := append(slices.Clip(at), in.places.text(key.Str))
		if matchesAny(in.Keep, here) {
			kept = append(kept, key.Raw+":"+member.Raw)
		} else if member.IsObject() && len(here) < deepest {
			if inner := in.pick(member, here); inner != "{}" {
				kept = append(kept, key.Raw+":"+inner)
			}
		}
		return true
	})
	return "{" + strings.Join(kept, ",") + "}"
}
