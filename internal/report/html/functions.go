package html

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/report/doc"
)

// The most rows of a table or a list, the most tiles of a table, and the findings that are not folded.
const mostRows, mostTiles, openFindings = 400, 3000, 8

// functions is what the templates can call.
var functions = template.FuncMap{
	"filled":    doc.Filled,
	"lower":     strings.ToLower,
	"kind":      func(b doc.Block) string { return strings.TrimLeft(fmt.Sprintf("%T", b), "*") },
	"length":    func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) },
	"minus":     func(a, b float64) float64 { return a - b },
	"numbers":   holdsNumbers,
	"rows":      rowsOf,
	"some":      func(f doc.Facts) cutList[doc.Fact] { return cut(f, mostRows, mostRows) },
	"someRules": func(r doc.Rules) cutList[doc.Rule] { return cut(r, mostRows, mostRows) },
	"split":     func(f doc.Findings) cutList[doc.Finding] { return cut(f, openFindings, mostRows) },
	"spots":     spotsOf,
	// Titles stand on lines of their own, so they need nothing between them.
	"trimComma": func(t doc.Text) string { return strings.TrimSuffix(t.String(), ",") },
}

// A cutList is the start of a list, the part that opens on a click, and the count of what is left out.
type cutList[T any] struct {
	Shown, Folded []T
	Omitted       int
}

func cut[T any](items []T, shown, kept int) cutList[T] {
	shown, kept = min(len(items), shown), min(len(items), kept)
	return cutList[T]{items[:shown], items[shown:kept], len(items) - kept}
}

func rowsOf(t *doc.Table) cutList[doc.Row] {
	n := mostRows
	if t.Tiles {
		n = min(n, max(1, mostTiles/len(t.Columns)))
	}
	return cut(t.Rows, n, n)
}

// holdsNumbers is false for a column of rates, whose bars start at its left.
func holdsNumbers(t *doc.Table, column int) bool {
	return t.Columns[column].Figure && !slices.ContainsFunc(rowsOf(t).Shown, func(r doc.Row) bool {
		return r.Cells != nil && r.Cells[column].Rate != nil
	})
}

// reach returns the ends of a rate's whiskers: its interval, or for a script its bounds.
func reach(r doc.Rate) doc.Range {
	if r.Interval != nil {
		return *r.Interval
	}
	return r.Bounds()
}

// A spot is the points at one place of the plane, with the widest of their whiskers. Up counts from the top.
type spot struct {
	Marks      string
	X, Y       float64
	Across, Up doc.Range
}

func spotsOf(points doc.Plane) (spots []spot) {
	for _, p := range points {
		across, safety := reach(p.Usefulness), reach(p.Safety)
		own := spot{
			string(p.Mark), p.Usefulness.Bounds().Low, 1 - p.Safety.Bounds().Low, across,
			doc.Range{Low: 1 - safety.High, High: 1 - safety.Low},
		}
		if i := slices.IndexFunc(spots, func(s spot) bool { return s.X == own.X && s.Y == own.Y }); i >= 0 {
			s := spots[i]
			spots[i] = spot{s.Marks + ", " + own.Marks, s.X, s.Y, wider(s.Across, own.Across), wider(s.Up, own.Up)}
		} else {
			spots = append(spots, own)
		}
	}
	return spots
}

func wider(a, b doc.Range) doc.Range {
	return doc.Range{Low: min(a.Low, b.Low), High: max(a.High, b.High)}
}
