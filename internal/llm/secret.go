package llm

import (
	"net/url"
	"regexp"
	"strings"
)

const redacted = "[redacted]"

// minSecret is the length below which a key is taken for a placeholder, such as
// "x" or "EMPTY". To replace one in a model's reply would corrupt its code.
const minSecret = 8

// A secret is a provider's key.
type secret string

// hide removes the key from text, as it is and as JSON or a URL would escape it.
func (s secret) hide(text string) string {
	if len(s) < minSecret {
		return text
	}
	key := string(s)
	for _, form := range []string{key, strings.ReplaceAll(key, "/", `\/`), url.QueryEscape(key)} {
		text = strings.ReplaceAll(text, form, redacted)
	}
	return text
}

// hideInError also removes a short key, where it stands as a word.
func (s secret) hideInError(text string) string {
	if s == "" || len(s) >= minSecret {
		return s.hide(text)
	}
	word := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(string(s)) + `(\W|$)`)
	return word.ReplaceAllString(text, "${1}"+redacted+"${2}")
}
