package oracle

import (
	"errors"
	"strings"

	"cel.dev/cel-go/common/ast"
)

// checkGrowth refuses the values that can double with each loop, such as
// map(a, a + a). CEL builds these for next to no cost, and learns what it costs
// to check or to search one only when it has done so.
func checkGrowth(e ast.NavigableExpr) error {
	items := e.Children()
	switch e.Kind() {
	case ast.ListKind:
	case ast.MapKind:
		items = []ast.NavigableExpr{e}
	default:
		return nil
	}
	for _, item := range items {
		uses := 0
		for _, part := range ast.MatchDescendants(item, ast.AllMatcher()) {
			isVariable := part.Kind() == ast.IdentKind && part.AsIdent() != "canary" && !strings.HasPrefix(part.AsIdent(), "@")
			if isVariable {
				uses++
			}
			if uses > 1 || part.Kind() == ast.ComprehensionKind {
				return errors.New("an item of a list is over the limit of one loop variable and no loop; write the items out")
			}
		}
	}
	return nil
}
