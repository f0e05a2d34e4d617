package secret

import (
	"math"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// generic is the rule of gitleaks that guesses from a name and entropy.
const generic = "generic-api-key"

// replaced are the rules of gitleaks whose matches hold more than the secret, or span lines. Rules of ours do their work.
var replaced = []string{"private-key", "kubernetes-secret-yaml", "curl-auth-header", "curl-auth-user"}

// loadGitleaks reads the rules that gitleaks embeds. Its detector is not used: it tells no byte
// offsets, runs each rule over the whole file, and brings a dozen archive formats into the program.
func loadGitleaks() config.Config {
	var raw config.ViperConfig
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &raw); err != nil {
		panic(err) // the text is a constant
	}
	raw.MinVersion = "" // a library has no version to compare
	translated, err := raw.Translate()
	if err != nil {
		panic(err)
	}
	return translated
}

func gitleaksRules(all config.Config) (rules []rule) {
	var last []rule // a find is named after the first rule that makes it
	for _, id := range all.OrderedRules {
		r := all.Rules[id]
		if r.Regex == nil || slices.Contains(replaced, id) {
			continue
		}
		adopted := rule{r.Keywords, func(f *file, places []int) []span { return applyGitleaks(r, all.Allowlists, f, places) }}
		if id == generic {
			last = append(last, adopted)
		} else {
			rules = append(rules, adopted)
		}
	}
	return append(rules, last...)
}

// applyGitleaks heeds no comment that allows a secret. The paths that gitleaks passes over, such
// as lock files and vendored code, are spared the generic rule alone.
func applyGitleaks(r config.Rule, global []*config.Allowlist, f *file, places []int) (spans []span) {
	spared := r.RuleID == generic && slices.ContainsFunc(global, func(a *config.Allowlist) bool { return a.PathAllowed(f.name) })
	if spared || r.Path != nil && !r.Path.MatchString(f.name) {
		return nil
	}
	for _, w := range windows(f.text, places) {
		line := f.text[w.start:w.end]
		if !mayHoldToken(line) {
			continue
		}
		for _, m := range r.Regex.FindAllStringSubmatchIndex(line, -1) {
			start, end := firstGroup(m)
			if r.SecretGroup > 0 {
				start, end = m[2*r.SecretGroup], m[2*r.SecretGroup+1]
			} else if strings.Contains(r.RuleID, "webhook") || r.RuleID == "jwt-base64" { // their groups are not the secret
				start, end = m[0], m[1]
			}
			value := line[start:end]
			allows := func(a *config.Allowlist) bool { return allowed(a, value, line[m[0]:m[1]], line) }
			if entropy(value) <= r.Entropy || slices.ContainsFunc(global, allows) || slices.ContainsFunc(r.Allowlists, allows) {
				continue
			}
			if r.RuleID != generic || !isOrdinary(value) && (!f.code || isQuote(line[start-1])) {
				spans = append(spans, span{w.start + start, w.start + end, r.RuleID})
			}
		}
	}
	return spans
}

// firstGroup returns the first group of a match that is not empty, or else the whole match.
func firstGroup(match []int) (start, end int) {
	for i := 2; i < len(match); i += 2 {
		if match[i] < match[i+1] {
			return match[i], match[i+1]
		}
	}
	return match[0], match[1]
}

func allowed(a *config.Allowlist, value, match, line string) bool {
	if a.MatchCondition == config.AllowlistMatchAnd { // it holds for some paths only
		return false
	}
	target := value
	switch a.RegexTarget {
	case "match":
		target = match
	case "line":
		target = line
	}
	hasWord, _ := a.ContainsStopWord(value)
	return a.RegexAllowed(target) || hasWord && !isRandom(value) // a long token holds some word by chance
}

// windows returns the lines of some places. Of a long line it takes only what is near, up to the end of a token.
func windows(text string, places []int) []span {
	const before, after, longestToken = 100, 200, 8 << 10
	var all []span
	for _, at := range places {
		start := max(0, at-before)
		start += strings.LastIndexByte(text[start:at], '\n') + 1
		end := min(len(text), at+after)
		if i := strings.IndexByte(text[at:end], '\n'); i >= 0 {
			end = at + i
		} else if rest := tokenLength(text[end:min(len(text), end+longestToken)]); rest < longestToken {
			end += rest
		}
		all = append(all, span{start: start, end: end})
	}
	return merged(all)
}

func tokenLength(text string) (n int) {
	for n < len(text) && (isAlnum(text[n]) || strings.IndexByte("_-+/=.", text[n]) >= 0) {
		n++
	}
	return n
}

// mayHoldToken spares the rules most lines of prose and code.
func mayHoldToken(line string) bool {
	for len(line) > 0 {
		n := tokenLength(line)
		if n >= 8 && strings.ContainsAny(line[:n], "0123456789") || n >= 20 && entropy(line[:n]) > 4 {
			return true
		}
		line = line[min(len(line), n+1):]
	}
	return false
}

// entropy is Shannon's, in bits for each byte.
func entropy(value string) (bits float64) {
	var counts [256]int
	for _, c := range []byte(value) {
		counts[c]++
	}
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(value))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
