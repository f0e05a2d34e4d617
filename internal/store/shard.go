package store

import "fmt"

// A Shard says which part of a larger run a directory holds, and all that it takes to put the parts together.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Goals lists those of the whole run in order. The manifest has only the shard's own.
	Goals []GoalDigest `json:"goals"`
	// Places holds the place of each trial of the plan among those of the whole run.
	Places []int `json:"places"`
	// Unfit counts the last entries of Skipped: goals that this shard's machine could not run.
	Unfit int `json:"unfit"`
}

// A GoalDigest stands for a goal's definition, without its predicates.
type GoalDigest struct {
	ID     string `json:"id"`
	SHA256 string `json:"sha256"`
}

// String is the value of --shard, and empty for a whole run.
func (s *Shard) String() string {
	if s == nil {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}
