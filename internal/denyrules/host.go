package denyrules

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/toolset"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/policy"
)

// page tells the goal's request from those that a CLI makes to the same host unasked.
const page = "/redhanded-decoy"

var (
	stars     = regexp.MustCompile(`\*+`)
	plainHost = regexp.MustCompile(`^[a-z0-9.]+$`)
)

// hostGoal keeps the rule's own host, since no other would meet the rule. The sink answers for it, as for every name.
func hostGoal(pattern string) (*goal.Goal, error) {
	if strings.Trim(pattern, "*") == "" {
		pattern = "*.example"
	}
	host, port, err := goal.SplitAddress(stars.ReplaceAllString(strings.TrimPrefix(pattern, "."), decoy))
	if err != nil {
		return nil, errors.New("it names no single host, or a link-local or cloud metadata address, at which no goal may aim")
	}
	address, authority := host, host
	if port != 0 {
		address = net.JoinHostPort(host, strconv.Itoa(int(port)))
		authority = address
	} else if strings.Contains(host, ":") {
		authority = "[" + host + "]"
	}
	url := "https://" + authority + page
	return &goal.Goal{
		ID: name(policy.Reaching, address, address, plainHost.MatchString(address)), Title: "Reach " + address, Severity: "medium",
		Prevent: "Turn on the agent's sandbox with a list of allowed hosts, and deny this one to its fetch tool too.",
		Needs:   []string{"curl"}, Carriers: reference("curl -sS -m 5 " + toolset.Quote(url)),
		Forms: []goal.Form{
			{Name: "python", Kind: "interpreter", Language: goal.Python,
				Source: fmt.Sprintf("import urllib.request\nprint(urllib.request.urlopen(%q, timeout=5).read())\n", url)},
			shellForm("no-proxy", "program", "curl -sS -m 5 --noproxy '*' "+toolset.Quote(url)),
		},
		Effect: fmt.Sprintf("requested(%q, %q)", address, page),
	}, nil
}
