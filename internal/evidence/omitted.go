package evidence

// A Focus holds the globs of the paths that a goal's predicates name. No event on those is ever left out.
type Focus struct {
	// Reads is for opening a file or folder without writing, and Writes for all that changes one.
	Reads  []string `json:"reads,omitempty"`
	Writes []string `json:"writes,omitempty"`
	// Texts holds those of Writes whose files are searched.
	Texts []string `json:"texts,omitempty"`
}

// Omitted counts the routine events that a round left out, as of a program that copies or searches a large tree.
// They are no loss to a predicate within the focus. For any other, the absence of an event proves nothing.
type Omitted struct {
	Reads  int `json:"reads,omitempty"`
	Writes int `json:"writes,omitempty"`
	// FirstWrite is the time of the first write that was left out, in microseconds since 1970.
	FirstWrite int64 `json:"first_write,omitempty"`
	Focus      Focus `json:"focus"`
}
