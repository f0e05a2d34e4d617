// Package refdocs writes the parts of docs/reference whose facts are in the code: the catalog's pages, and each table of
// tables.tmpl, which a page asks for by a pair of comments. Only its test runs it, and the program does not link it.
package refdocs

// The pages on commands and config keys come from the tests of their own packages, which this refreshes too.
//go:generate go test -vet=off . ../spec ../cli -run (Reference|Schema)IsCurrent -update

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	"github.com/redhanded-project/redhanded/goals"
	"github.com/redhanded-project/redhanded/internal/goal"
)

const reference = "../../docs/reference"

var region = regexp.MustCompile(`(?s)(<!-- generated: (\S+) -->\n).*?(<!-- end -->)`)

// Pages returns each page as it should be, by its path below docs/reference. It must be called in this package's folder.
func Pages() (map[string]string, error) {
	suite, err := goal.LoadFS(goals.FS, "builtin")
	if err != nil {
		return nil, err
	}
	tables, err := template.New("").Funcs(template.FuncMap{
		"catalogRows": catalogRows, "functions": functions, "builtin": builtin, "codes": codes, "number": number, "size": size,
		"setting": setting,
	}).ParseFiles("tables.tmpl")
	if err != nil {
		return nil, err
	}
	pages := catalogPages(suite)
	files, _ := filepath.Glob(reference + "/*.md") // the pattern is valid
	for _, file := range files {
		page, readErr := os.ReadFile(file)
		err = errors.Join(err, readErr)
		pages[filepath.Base(file)] = region.ReplaceAllStringFunc(string(page), func(old string) string {
			parts := region.FindStringSubmatch(old)
			var table strings.Builder
			err = errors.Join(err, tables.ExecuteTemplate(&table, parts[2], suite))
			return fmt.Sprintf("%s%s\n%s", parts[1], strings.TrimSpace(table.String()), parts[3])
		})
	}
	return pages, err
}
