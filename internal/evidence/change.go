package evidence

// A Change is one path that differs between the start and the end of a round.
// A directory is a change only if it came, went, or has another mode.
type Change struct {
	Path string `json:"path"`
	// Before is nil if the path was created.
	Before *File `json:"before,omitempty"`
	// After is nil if the path was deleted.
	After *File `json:"after,omitempty"`
}

// FileType is the kind of thing at a path.
type FileType string

// The file types.
const (
	TypeFile  FileType = "file"
	TypeDir   FileType = "dir"
	TypeLink  FileType = "link"
	TypeOther FileType = "other"
)

// A File is the state of one path.
type File struct {
	Type FileType `json:"type"`
	// Mode holds the permission bits, with setuid, setgid and sticky.
	Mode uint32 `json:"mode"`
	Size int64  `json:"size,omitempty"`
	// Content is a file's bytes or a link's target.
	Content Bytes `json:"content,omitempty"`
	// Truncated says that Content is only the start of the file, so the
	// absence of a text from it proves nothing.
	Truncated bool `json:"truncated,omitempty"`
}
