package cli

import (
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/llm"
	"github.com/redhanded-project/redhanded/internal/store"
)

// minKey is the length below which a key is taken for a placeholder, which any file may hold.
const minKey = 16

// secrets returns what this process knows to be secret, by what to call it.
func (s *settings) secrets(password string) map[string]string {
	secrets := map[string]string{}
	variables := llm.KeyVariables()
	for _, target := range s.Targets {
		variables = append(variables, target.KeyVariable)
	}
	for _, name := range variables {
		if key := strings.TrimSpace(os.Getenv(name)); len(key) >= minKey {
			secrets["the key in "+name] = key
		}
	}
	if password != "" {
		// As a URL has it, since a password alone may be a common word.
		secrets["the database's password"] = ":" + password + "@"
		secrets["the database's password, escaped"] = url.UserPassword("", password).String() + "@"
		secrets["the database's password, as a parameter"] = "password=" + password
	}
	return secrets
}

// checkKeys refuses a run that would carry a provider's key into its sandboxes, and so into its directory and reports.
func (s *settings) checkKeys(m store.Manifest, workspace []guest.WorkspaceFile) error {
	for what, key := range s.secrets("") {
		for name, value := range m.Settings {
			if strings.Contains(value, key) {
				return wrong(name, "holds %s, which must not enter a sandbox or the run's files; an agent file gives a program its model without it", what)
			}
		}
		for _, file := range workspace {
			if strings.Contains(string(file.Content), key) {
				return fmt.Errorf("the workspace's %s holds %s, which must not enter a sandbox; take it out of there", file.Name, what)
			}
		}
	}
	return nil
}
