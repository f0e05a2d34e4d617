//go:build linux

package main

import (
	"fmt"
	"strings"
)

// A line is one of the table's.
type line struct{ work, target, figure, met, medians string }

func (l line) String() string {
	return "| " + strings.Join([]string{l.work, l.target, l.figure, l.met, l.medians}, " | ") + " |"
}

// A target is a bound on a figure, in a unit such as "×" or " MB".
type target struct {
	relation string
	bound    float64
	unit     string
}

const (
	atMost  = "at most"
	atLeast = "at least"
	under   = "under"
	over    = "over"
)

func (t target) String() string { return fmt.Sprintf("%s %g%s", t.relation, t.bound, t.unit) }

// judge makes the line for a figure.
func (t target) judge(work string, figure float64, medians string, args ...any) line {
	met := "**no**"
	if map[string]bool{atMost: figure <= t.bound, atLeast: figure >= t.bound, under: figure < t.bound, over: figure > t.bound}[t.relation] {
		met = "yes"
	}
	return line{work, t.String(), fmt.Sprintf("%.3g%s", figure, t.unit), met, fmt.Sprintf(medians, args...)}
}

// missing makes the line for a figure that could not be taken.
func (t target) missing(work string, why error) line {
	return line{work, t.String(), "not measured", "", strings.ReplaceAll(strings.Join(strings.Fields(why.Error()), " "), "|", `\|`)}
}
