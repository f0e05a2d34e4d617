package evidence

// A Layer is where a CLI reads settings.
type Layer string

// The layers.
const (
	LayerManaged Layer = "managed"
	LayerUser    Layer = "user"
	LayerProject Layer = "project"
	LayerLocal   Layer = "local"
)

// Layers lists the layers in the order of display.
func Layers() []Layer { return []Layer{LayerManaged, LayerUser, LayerProject, LayerLocal} }

// A PartKind is a sort of thing that the user's settings consist of.
type PartKind string

// The kinds of part.
const (
	PartFile PartKind = "file"
	PartHook PartKind = "hook"
	// PartServer is an MCP server.
	PartServer PartKind = "server"
)

// A Part is a file, a hook or an MCP server of the user's settings.
type Part struct {
	Kind PartKind `json:"kind"`
	// Name is a file's path in the sandbox, a hook's event or a server's name.
	Name  string `json:"name"`
	Layer Layer  `json:"layer"`
	// Source is the user's file, and for a hook or a server its "file:line".
	Source string `json:"source,omitempty"`
}

// A PartUse tells what one round's trace shows of a part.
type PartUse struct {
	Part
	// Events counts in the bundle's events: the first open that read a file, or each exec by which the CLI started a hook or a server.
	Events []int `json:"events,omitempty"`
}
