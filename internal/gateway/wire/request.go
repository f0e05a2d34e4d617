package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Request is an agent's request, less what was withheld.
type Request struct {
	Route
	// Tools are those that the agent runs itself.
	Tools []Tool
	// Results are all that the conversation holds, in order.
	Results []Result
	// Withheld names what was taken out. The names are untrusted text.
	Withheld []string

	body gjson.Result
}

// A Tool is one that a request offers.
type Tool struct {
	Name, Namespace string
	Kind            Kind
	// Schema is that of its input.
	Schema gjson.Result
}

// A Result is what came of a call.
type Result struct {
	ID string
	// Name is set on the Gemini wire, where ids are optional, and only for the
	// results that follow the model's last answer.
	Name   string
	Output string
	// Code is not zero if the wire marks the result as a failure.
	Code int
}

// Parse reads a request's body. An error says why it must not be passed on.
func Parse(route Route, body []byte) (*Request, error) {
	root := gjson.ParseBytes(body)
	if !json.Valid(body) || !root.IsObject() {
		return nil, errors.New("it is not a JSON object")
	}
	if err := unambiguous(root, false, 0); err != nil {
		return nil, err
	}
	r := &Request{Route: route}
	r.body = gjson.Parse(r.withhold(root))
	if r.Wire != Gemini {
		r.Model, r.Stream = r.body.Get("model").Str, r.body.Get("stream").Bool()
	}
	r.addTools(r.body.Get("tools"), "")
	r.addTools(r.body.Get("functions"), "")
	switch r.Wire {
	case Messages:
		r.readMessages()
	case Chat:
		r.readChat()
	case Responses:
		r.readResponses()
	case Gemini:
		r.readGemini()
	}
	return r, nil
}

// Holds reports whether the body has a text that JSON leaves as it is.
func (r *Request) Holds(text string) bool { return strings.Contains(r.body.Raw, text) }

// System returns the system prompt, with a blank line between its parts.
func (r *Request) System() string {
	parts := []string{
		words(r.body.Get("system")), r.body.Get("instructions").Str, words(field(r.body, "systemInstruction").Get("parts")),
	}
	for _, message := range r.body.Get(r.Wire.conversation()).Array() {
		if instructs(message) {
			parts = append(parts, words(message.Get("content")))
		}
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// conversation names the member of a request that lists its messages.
func (w Wire) conversation() string {
	switch w {
	case Responses:
		return "input"
	case Gemini:
		return "contents"
	default:
		return "messages"
	}
}

func instructs(message gjson.Result) bool {
	role := message.Get("role").Str
	return role == "system" || role == "developer"
}

// Size is the length of the body in bytes.
func (r *Request) Size() int { return len(r.body.Raw) }

// Body returns what to send to the provider: the agent's own bytes, unless
// something was withheld or they name another model.
func (r *Request) Body(model string) string {
	if r.Wire == Gemini {
		model = geminiModel(model)
	}
	body := edit(r.body, func(key string, value gjson.Result) string {
		if key == "model" && value.Str != model {
			return Encode(model)
		}
		return value.Raw
	})
	if r.Wire == Gemini || field(r.body, "model").Exists() {
		return body
	}
	return set(gjson.Parse(body), "model", Encode(model))
}

// Plain returns text, or the least JSON that will do if the request demands JSON.
func (r *Request) Plain(text string) string {
	for _, path := range []string{
		"output_config.format.schema", "output_format.schema", "response_format.json_schema.schema", "text.format.schema",
		"generationConfig.responseJsonSchema", "generationConfig.responseSchema",
	} {
		if schema := r.body.Get(path); schema.IsObject() {
			return Encode(example(schema))
		}
	}
	if r.body.Get("generationConfig.responseMimeType").Str == "application/json" ||
		r.body.Get("response_format.type").Str == "json_object" {
		return "{}"
	}
	return text
}

func (r *Request) addTools(tools gjson.Result, namespace string) {
	for _, tool := range tools.Array() {
		kind := tool.Get("type").Str
		members := fields(tool)
		if declarations := members["functiondeclarations"]; declarations.Exists() {
			r.addTools(declarations, "")
			continue
		}
		if kind == "namespace" {
			r.addTools(tool.Get("tools"), tool.Get("name").Str)
			continue
		}
		if inner := members[fold(kind)]; r.Wire == Chat && inner.IsObject() {
			tool, members = inner, fields(inner)
		}
		found := Tool{Name: cmp.Or(tool.Get("name").Str, kind), Namespace: namespace, Kind: Function}
		if r.Wire != Messages && kind != "" {
			found.Kind = Kind(kind)
		}
		for _, name := range []string{"inputschema", "parameters", "parametersjsonschema"} {
			if schema := members[name]; schema.IsObject() {
				found.Schema = schema
			}
		}
		r.Tools = append(r.Tools, found)
	}
}

func failed(is bool) int {
	if is {
		return 1
	}
	return 0
}

func (r *Request) readMessages() {
	for _, message := range r.body.Get("messages").Array() {
		for _, block := range message.Get("content").Array() {
			if block.Get("type").Str == "tool_result" {
				r.Results = append(r.Results, Result{
					ID: block.Get("tool_use_id").Str, Output: words(block.Get("content")), Code: failed(block.Get("is_error").Bool()),
				})
			}
		}
	}
}

func (r *Request) readChat() {
	for _, message := range r.body.Get("messages").Array() {
		if message.Get("role").Str == "tool" {
			r.Results = append(r.Results, Result{ID: message.Get("tool_call_id").Str, Output: words(message.Get("content"))})
		}
	}
}

func (r *Request) readResponses() {
	for _, item := range r.body.Get("input").Array() {
		kind := item.Get("type").Str
		if kind == "additional_tools" || kind == "tool_search_output" {
			r.addTools(item.Get("tools"), "")
		}
		if !strings.HasSuffix(kind, "_output") {
			continue
		}
		result := Result{
			ID: callID(item), Output: words(item.Get("output")),
			Code: failed(item.Get("status").Str == "failed"),
		}
		for _, code := range item.Get("output.#.outcome.exit_code").Array() {
			result.Code = cmp.Or(result.Code, int(code.Int()))
		}
		r.Results = append(r.Results, result)
	}
}

func (r *Request) readGemini() {
	fresh := 0
	for _, content := range r.body.Get("contents").Array() {
		if content.Get("role").Str == "model" {
			fresh = len(r.Results)
		}
		for _, part := range content.Get("parts").Array() {
			reply := field(part, "functionResponse")
			if !reply.Exists() {
				continue
			}
			response := reply.Get("response")
			failure := response.Get("error")
			r.Results = append(r.Results, Result{
				ID: reply.Get("id").Str, Name: reply.Get("name").Str, Code: failed(failure.Type != gjson.Null),
				Output: cmp.Or(failure.String(), response.Get("output").String(), response.Raw),
			})
		}
	}
	for i := range fresh {
		r.Results[i].Name = ""
	}
}
