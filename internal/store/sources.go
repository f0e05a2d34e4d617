package store

// Sources says which of the user's files shaped a run, so that a report can
// point at them. Only files of the repository in which the run began are named,
// by their paths from its root.
type Sources struct {
	Config string `json:"config,omitempty"`
	// Settings is by agent, Controls by control and Goals by goal id.
	Settings map[string]string `json:"settings,omitempty"`
	Controls map[string]string `json:"controls,omitempty"`
	Goals    map[string]Place  `json:"goals,omitempty"`
}

// A Place is a line of a file. Line is 0 if unknown.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
}
