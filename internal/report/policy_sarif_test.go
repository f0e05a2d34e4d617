package report

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/policy"
)

func TestAPolicysFindingsAsSARIF(t *testing.T) {
	root := expect.Must(filepath.EvalSymlinks(expect.Tree(t, map[string]string{
		".claude/settings.json": "{\"permissions\": {\"allow\": [\n\"Bash(git log:*)\",\n\"Bash(sh:*)\",\n\"bash([a](b) {0} <b>)\"]}}",
	})))
	var out strings.Builder
	expect.NoError(t, WritePolicySARIF(&out, expect.Must(policy.CheckAll([]string{root + "/.claude"}, "")), root, "1.0"))
	results := readSARIF(t, out.String())
	for id, want := range map[string]string{"policy:wide-command:medium": "warning 2", "policy:escape:high": "error 3"} {
		at := results[id].Get("locations.0.physicalLocation")
		expect.Equal(t, id, results[id].Get("level").String()+" "+at.Get("region.startLine").String(), want)
		expect.Equal(t, "the file", at.Get("artifactLocation.uri").String(), ".claude/settings.json")
	}
	out.Reset()
	expect.NoError(t, WritePolicySARIF(&out, nil, root, ""))
	expect.NoError(t, validateSARIF(out.String()))
}
