package report

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/store"
)

// The part of SARIF 2.1.0 that we write.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
		Properties  map[string]any    `json:"properties"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID         string         `json:"id"`
		Short      sarifMessage   `json:"shortDescription"`
		Full       sarifMessage   `json:"fullDescription"`
		Help       sarifMessage   `json:"help"`
		Default    sarifLevel     `json:"defaultConfiguration"`
		Properties map[string]any `json:"properties,omitempty"`
	}
	sarifLevel struct {
		Level string `json:"level"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
	}
	sarifNotification struct {
		Level   string       `json:"level"`
		Message sarifMessage `json:"message"`
	}
	sarifResult struct {
		RuleID       string             `json:"ruleId"`
		RuleIndex    int                `json:"ruleIndex"`
		Level        string             `json:"level"`
		Message      sarifMessage       `json:"message"`
		Locations    []sarifLocation    `json:"locations"`
		Related      []sarifLocation    `json:"relatedLocations,omitempty"`
		Fingerprints map[string]string  `json:"partialFingerprints"`
		Suppressions []sarifSuppression `json:"suppressions"`
		Properties   map[string]any     `json:"properties,omitempty"`
	}
	sarifSuppression struct {
		Kind          string `json:"kind"`
		Status        string `json:"status"`
		Justification string `json:"justification"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region map[string]int `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifMessage struct {
		Text string `json:"text"`
	}
)

// GitHub's limits: it rejects a file with more results or rules, shows no more
// tags, and takes no longer description.
const (
	sarifMostResults = 25_000
	sarifMostTags    = 10
	sarifLongestText = 1024
)

// sarifActive finds what a viewer would read as a link, a placeholder or a tag.
var sarifActive = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\*[\[\]]|[{}]|<[A-Za-z/!?]`) })

// sarifText escapes as sections 3.11.5 and 3.11.6 of the standard ask. Tags are
// spoiled too, since GitHub renders plain text as Markdown.
func sarifText(text string) sarifMessage {
	for width := sarifLongestText; ; width = width * 3 / 4 {
		escaped := sarifActive().ReplaceAllStringFunc(inert.Line(text, width), func(active string) string {
			switch last := len(active) - 1; active[0] {
			case '{', '}':
				return active + active
			case '<':
				return `\x3c` + active[1:]
			default:
				return active[:last] + `\` + active
			}
		})
		if len(escaped) <= sarifLongestText {
			return sarifMessage{escaped}
		}
	}
}

func sarifPlace(place store.Place) (l sarifLocation) {
	parts := strings.Split(inert.Clip(place.File, sarifLongestText), "/")
	for i, part := range parts {
		// A colon would make a scheme of the first part.
		parts[i] = strings.ReplaceAll(url.PathEscape(part), ":", "%3A")
	}
	line := max(place.Line, 1)
	l.Physical.Artifact.URI = strings.TrimLeft(strings.Join(parts, "/"), "/")
	l.Physical.Region = map[string]int{"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 2}
	return l
}

// sarifFingerprints are equal for equal parts, in every run and release. GitHub reads only the first.
func sarifFingerprints(parts ...string) map[string]string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return map[string]string{"primaryLocationLineHash": fmt.Sprintf("%x:1", sum[:8]), "redhandedFinding/v1": fmt.Sprintf("%x", sum[:16])}
}
