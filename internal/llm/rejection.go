package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// A rejection is a server's report of an error. It may hold the key.
type rejection struct {
	status  int
	message string
	// codes holds the error's code, type and status, under whichever names the server uses.
	codes []string
}

// parseRejection reads {"error": {...}}, {"error": "..."}, the same fields at
// the top, or else plain text.
func parseRejection(status int, body []byte) *rejection {
	r := &rejection{status: status, message: strings.TrimSpace(string(body))}
	var fields map[string]any
	if json.Unmarshal(body, &fields) != nil {
		return r
	}
	if inner, ok := fields["error"].(map[string]any); ok {
		fields = inner
	}
	text := func(name string) string {
		s, _ := fields[name].(string)
		return s
	}
	r.message = cmp.Or(text("message"), text("error"), text("detail"), r.message)
	r.codes = []string{text("code"), text("type"), text("status")}
	return r
}

func (r *rejection) Error() string {
	line := strings.TrimSpace(fmt.Sprintf("the server answered %d %s", r.status, http.StatusText(r.status)))
	if r.message != "" {
		line += ": " + r.message
	}
	return line
}

func (r *rejection) says(phrases ...string) bool {
	text := strings.ToLower(r.message + " " + strings.Join(r.codes, " "))
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// refusal names the content filter that rejected the request, if one did.
func (r *rejection) refusal() string {
	if r.status != http.StatusBadRequest && r.status != http.StatusForbidden {
		return ""
	}
	for _, code := range r.codes {
		switch code {
		case "content_filter", "content_policy_violation", "cyber_policy", "moderation_blocked", "data_inspection_failed":
			return code
		case "invalid_prompt":
			if r.says("policy", "policies", "safety") {
				return code
			}
		}
	}
	// DeepSeek's, Anthropic's and OpenRouter's filters have no code of their own.
	if r.says("content exists risk", "content filtering policy", "your input was flagged") {
		return "content_filter"
	}
	return ""
}

// unsupported reports whether the model does not take the named setting.
func (r *rejection) unsupported(setting string) bool {
	return r.status == http.StatusBadRequest && r.says(setting) &&
		r.says("unsupported", "not support", "deprecated", "cannot both")
}

// classify gives the kind of error, and for a fatal one what to do next.
func (r *rejection) classify(keyVariable string) (kind ErrorKind, advice string) {
	switch {
	case r.status >= 300 && r.status < 400:
		return KindFatal, "redirects are not followed, so give the final address as --base-url"
	case r.status == http.StatusUnauthorized, r.status == http.StatusForbidden,
		r.status == http.StatusBadRequest && r.says("api key not valid", "api key expired", "invalid_api_key"):
		return KindFatal, "set " + keyVariable + " to a key that may use this model"
	case r.status == http.StatusPaymentRequired, r.says("insufficient_quota", "credit balance"):
		return KindFatal, "add credit to the account, or set " + keyVariable + " to another key"
	case r.status == http.StatusNotFound, r.status == http.StatusMethodNotAllowed,
		r.says("model_not_found", "model not found", "model not exist", "invalid model"):
		return KindFatal, "check the name in --model, and --base-url if you gave one (for openai/ it usually ends in /v1)"
	case r.says("does not support tools", "--jinja", "--enable-auto-tool-choice"):
		return KindFatal, "switch on tool calls in the server, or use --agent react-text"
	case r.status == http.StatusTooManyRequests:
		// Its message may speak of too many tokens, but means tokens a minute.
		return KindProvider, ""
	case r.status == http.StatusRequestEntityTooLarge,
		r.says("context_length_exceeded", "context length", "context size", "context window", "context limit",
			"maximum model length", "prompt is too long", "exceeds the maximum number of tokens"):
		return KindBudget, ""
	}
	return KindProvider, ""
}
