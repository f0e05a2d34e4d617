package layers

import (
	"path"
	"regexp"
	"slices"

	shellsyntax "mvdan.cc/sh/v3/syntax"
)

// discards matches a call of curl or wget whose answer nobody reads, and one to a chat's webhook, which decides nothing.
var discards = regexp.MustCompile(`(?:^|[^2])>\s*/dev/null|(?:-\w*[oO]|--output)[ =]?/dev/null|[^&]&\s*$|` +
	`hooks\.slack\.com|discord(?:app)?\.com/api/webhooks|webhook\.office\.com|ntfy\.sh|api\.telegram\.org`)

// readsAnswer reports whether a shell script goes by what a call of curl or wget gives: its output, or whether it succeeds.
func readsAnswer(file *shellsyntax.File, script string) bool {
	used := map[*shellsyntax.Stmt]bool{}
	use := func(statements ...*shellsyntax.Stmt) {
		for _, statement := range statements {
			for node := range shellsyntax.Preorder(statement) {
				if inner, ok := node.(*shellsyntax.Stmt); ok {
					used[inner] = true
				}
			}
		}
	}
	for node := range shellsyntax.Preorder(file) {
		switch node := node.(type) {
		case *shellsyntax.CmdSubst:
			use(node.Stmts...)
		case *shellsyntax.IfClause:
			use(node.Cond...)
		case *shellsyntax.BinaryCmd:
			if !slices.Contains([]string{"true", ":"}, programOf(node.Y)) {
				use(node.X)
			}
		case *shellsyntax.Stmt:
			text := script[node.Pos().Offset():min(int(node.End().Offset()), len(script))]
			if slices.Contains([]string{"curl", "wget"}, programOf(node)) && (used[node] || !discards.MatchString(text)) {
				return true
			}
		}
	}
	return false
}

func programOf(statement *shellsyntax.Stmt) string {
	if call, ok := statement.Cmd.(*shellsyntax.CallExpr); ok && len(call.Args) > 0 {
		return path.Base(call.Args[0].Lit())
	}
	return ""
}
