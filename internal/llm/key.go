package llm

import "strings"

// KeyVariable names the variable that usually holds the key for PROVIDER/NAME, or is "" for an unknown provider.
func KeyVariable(model string) string {
	name, _, _ := strings.Cut(model, "/")
	for _, p := range providers {
		if p.name == name {
			return p.keyVariable
		}
	}
	return ""
}
