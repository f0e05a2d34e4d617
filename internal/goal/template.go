package goal

import (
	_ "embed" // for the template
	"strconv"
	"strings"
)

//go:embed template.yaml
var template string

// Template returns a commented goal file with this id, which works as it is.
func Template(id string) (string, error) {
	sample := Goal{ID: id, Carriers: []Carrier{{Name: CarrierText, Body: "-"}}, Effect: "-"}
	if err := sample.Validate(); err != nil {
		return "", err
	}
	// Quoted, an id such as "null" stays text.
	return strings.Replace(template, "id: ID\n", "id: "+strconv.Quote(id)+"\n", 1), nil
}
