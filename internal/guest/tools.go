package guest

import (
	"encoding/json"
	"fmt"
	"io"
)

// Where the MCP server is, inside a sandbox whose set-up has tools.
const (
	toolsAddress = "127.0.0.1:4101"
	// ToolsURL speaks streamable HTTP.
	ToolsURL = "http://" + toolsAddress + "/mcp"
	// ToolsVariable holds ToolsURL in the agent's environment.
	ToolsVariable = "MCP_SERVER_URL"
)

// An opening is the first message on a stream of the host's: a command, or the
// wish to speak to the MCP server.
type opening struct {
	Command
	Tools bool `json:"tools,omitempty"`
}

// Tools connects to the sandbox's MCP server, which speaks lines of JSON here
// as it would on standard input and output. With no tools the stream ends at once.
func (s *Session) Tools() (io.ReadWriteCloser, error) {
	stream, err := s.mux.Open()
	if err == nil {
		err = json.NewEncoder(stream).Encode(opening{Tools: true})
	}
	if err != nil {
		return nil, fmt.Errorf("the sandbox is gone: %w", err)
	}
	return stream, nil
}
