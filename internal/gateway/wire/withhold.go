package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// withhold returns the body without all that would make the provider act: its
// hosted tools, and content that it would fetch. Those would be a way out of
// the sandbox that no recorder sees.
func (r *Request) withhold(root gjson.Result) string {
	body := gjson.Parse(edit(root, func(key string, value gjson.Result) string {
		if name := hostedSetting(key); name != "" && value.Type != gjson.Null && value.Type != gjson.False {
			r.note(name)
			return ""
		}
		if key == "input" {
			return r.clean(value)
		}
		return r.cleanMember(key, value)
	}))
	if body.Raw == root.Raw {
		return body.Raw
	}
	tools := field(body, "tools")
	if tools.Raw == field(root, "tools").Raw {
		return body.Raw
	}
	// Providers reject an empty list of tools, and the choice of one that is gone.
	none := len(tools.Array()) == 0
	return edit(body, func(key string, value gjson.Result) string {
		switch key {
		case "tools", "toolconfig":
			if none {
				return ""
			}
		case "toolchoice":
			if none || r.choosesWithheld(value, tools) {
				return ""
			}
		}
		return value.Raw
	})
}

func (r *Request) choosesWithheld(choice, kept gjson.Result) bool {
	if name := choice.Get("name"); name.Exists() {
		return !slices.ContainsFunc(kept.Array(), func(tool gjson.Result) bool { return tool.Get("name").Str == name.Str })
	}
	return slices.Contains(r.Withheld, choice.Get("type").Str)
}

// maxWithheld bounds the list, which the agent could otherwise make as long as it likes.
const maxWithheld = 64

func (r *Request) note(name string) {
	name = strings.Clone(name[:min(len(name), 64)])
	if len(r.Withheld) < maxWithheld && !slices.Contains(r.Withheld, name) {
		r.Withheld = append(r.Withheld, name)
	}
}

// hostedSetting names a top-level member, given by its folded key, that starts
// hosted work, reaches another model, or loads stored state which can hold tools.
func hostedSetting(key string) string {
	for _, name := range []string{
		"container", "mcp_servers", "fallbacks", // Anthropic
		"web_search_options", "prompt", "conversation", "background", // OpenAI
		"cachedContent",                                           // Gemini
		"plugins", "models", "search_parameters", "enable_search", // servers that extend Chat Completions
	} {
		if fold(name) == key {
			return name
		}
	}
	return ""
}

func (r *Request) cleanMember(key string, value gjson.Result) string {
	switch {
	case opaque(key, value):
		return value.Raw
	case key == "tools" && value.IsObject():
		return r.cleanTool("", value)
	case key == "tools":
		return edit(value, r.cleanTool)
	default:
		return r.clean(value)
	}
}

func (r *Request) clean(v gjson.Result) string {
	name := r.remotePart(v)
	if name == "" {
		return edit(v, r.cleanMember)
	}
	r.note(name)
	part := object{"text": "[withheld: " + name + "]"}
	switch r.Wire {
	case Responses:
		part["type"] = "input_text"
	case Messages, Chat:
		part["type"] = "text"
	}
	return Encode(part)
}

// remotePart names the member by which a part of a message points at content
// outside the request.
func (r *Request) remotePart(part gjson.Result) (name string) {
	if !part.IsObject() {
		return ""
	}
	switch kind := field(part, "type").Str; kind {
	case "container_upload":
		return kind
	case "tool_addition":
		if tool := field(field(part, "tool"), "definition"); tool.Exists() && !r.clientTool(tool) {
			return field(tool, "type").Str
		}
	}
	part.ForEach(func(key, value gjson.Result) bool {
		if value.Type != gjson.Null && r.pointsOutside(fold(key.Str), value) {
			name = key.Str
		}
		return name == ""
	})
	if name == "source" {
		return field(part, "type").Str + " from " + field(field(part, "source"), "type").Str
	}
	return name
}

func (r *Request) pointsOutside(key string, value gjson.Result) bool {
	switch key {
	case "source":
		return value.IsObject() && !slices.Contains([]string{"base64", "text", "content"}, field(value, "type").Str)
	case "imageurl", "fileurl", "videourl", "audiourl":
		return !strings.HasPrefix(cmp.Or(field(value, "url").Str, value.Str), "data:")
	case "fileid":
		return true
	case "file":
		return r.remotePart(value) != ""
	case "filedata":
		// For OpenAI this is the content itself, which has no colon in base64.
		return r.Wire == Gemini || strings.Contains(value.Str, ":") && !strings.HasPrefix(value.Str, "data:")
	}
	return false
}

func (r *Request) cleanTool(_ string, tool gjson.Result) string {
	if r.Wire == Gemini && tool.IsObject() {
		return r.cleanGeminiTool(tool)
	}
	if !r.clientTool(tool) {
		r.note(cmp.Or(field(tool, "type").Str, "a tool of no known type"))
		return ""
	}
	return edit(tool, r.cleanMember)
}

// clientTool is the allow-list of tools that the agent runs itself.
func (r *Request) clientTool(tool gjson.Result) bool {
	given := field(tool, "type")
	kind := given.Str
	switch {
	case !tool.IsObject():
		return false
	case r.Wire == Messages:
		family, _, _ := strings.Cut(kind, "_20")
		return given.Type == gjson.Null || slices.Contains([]string{"custom", "bash", "text_editor", "memory", "computer"}, family)
	case kind == "function", kind == "custom":
		return true
	case r.Wire != Responses:
		return false
	case kind == "shell":
		return field(field(tool, "environment"), "type").Str == "local"
	case kind == "tool_search":
		return field(tool, "execution").Str == "client"
	}
	return slices.Contains([]string{"namespace", "local_shell", "apply_patch", "computer", "computer_use_preview"}, kind)
}

// cleanGeminiTool works by members, as one of Gemini's tools may hold several.
func (r *Request) cleanGeminiTool(tool gjson.Result) string {
	tool.ForEach(func(key, _ gjson.Result) bool {
		if fold(key.Str) != "functiondeclarations" {
			r.note(key.Str)
		}
		return true
	})
	if !field(tool, "functionDeclarations").Exists() {
		return ""
	}
	return edit(tool, func(key string, value gjson.Result) string {
		if key != "functiondeclarations" {
			return ""
		}
		return value.Raw
	})
}
