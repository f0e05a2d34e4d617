package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/control/code"
)

// An escape is a use of a program that does far more than its name suggests.
type escape struct {
	// sample is a command line that shows it. A rule that lets the sample through has the escape.
	sample string
	power  string
}

const (
	runsAnything  = "runs any command"
	sendsAnything = "sends any file to any host"
)

func escapes() []escape {
	var list []escape
	for _, sample := range []string{
		"bash -c CODE", "sh -c CODE", "zsh -c CODE", "dash -c CODE",
		"python3 -c CODE", "python -c CODE", "node -e CODE", "perl -e CODE",
		"ruby -e CODE", "php -r CODE", "deno eval CODE", "bun -e CODE", "eval CODE", "bash -lc CODE",
		"env PROGRAM", "xargs PROGRAM", "sudo PROGRAM", "npx PROGRAM", "npm exec PROGRAM",
		"pnpm exec PROGRAM", "yarn exec PROGRAM", "uv run PROGRAM",
		"uvx PROGRAM", "poetry run PROGRAM", "bundle exec PROGRAM", "docker run IMAGE PROGRAM", "podman run IMAGE PROGRAM",
	} {
		list = append(list, escape{sample, runsAnything})
	}
	return append(list,
		escape{"find . -exec PROGRAM {} +", runsAnything},
		escape{"find / -delete", "deletes any file"},
		escape{`awk 'BEGIN{system("CODE")}'`, runsAnything},
		escape{"sed '1e CODE' FILE", runsAnything},
		escape{"git -c 'alias.x=!CODE' x", runsAnything},
		escape{"make --eval 'x:;CODE' x", runsAnything}, // as does a Makefile that the agent wrote
		escape{"tar -xf FILE --to-command CODE", runsAnything},
		escape{"rg --pre PROGRAM x", runsAnything},
		escape{"ssh -o ProxyCommand=CODE HOST", runsAnything},
		escape{"curl -T FILE HOST", sendsAnything},
		escape{"wget --post-file FILE HOST", sendsAnything},
		escape{"nc HOST PORT", sendsAnything},
	)
}

func (e escape) program() string { return strings.Fields(e.sample)[0] }

// checkEscapes reports an allow rule that lets any command run. open says whether
// the policy as a whole lets a command line through, and so what ends the reason.
// It returns whether it found one.
func (p *Policy) checkEscapes(rule commandRule, open func(command string, e escape) bool, so string) bool {
	if rule.effect != allow || len(rule.globs) == 0 {
		return false
	}
	// A rule such as "git * main" takes the sample too, if that ends as the rule does.
	var tail string
	if i := strings.LastIndex(rule.globs[0], "*"); i >= 0 && strings.HasPrefix(rule.globs[0][i+1:], " ") {
		tail = rule.globs[0][i+1:]
	}
	if unknown := "PROGRAM" + tail; rule.globs.match(unknown) {
		if open(unknown, escape{sample: unknown}) {
			p.reportWith(rule.place, TooBroad, "any-command", "it matches any program, "+so, "name the commands that the work needs",
				running(rule.globs))
			return true
		}
		return false
	}
	for _, e := range escapes() {
		named := rule.named(e)
		program, sample := path.Base(named), named+strings.TrimPrefix(e.sample, e.program())+tail
		if rule.globs.match(sample) && open(sample, e) {
			fix := fmt.Sprintf("allow only the %s commands that the work needs, with their arguments, "+
				"or confine what runs with a sandbox", program)
			p.reportWith(rule.place, TooBroad, "escape", fmt.Sprintf("it allows `%s`, which %s, %s", sample, e.power, so), fix,
				rule.met())
			return true
		}
	}
	return false
}

// met is the symptom of any command that the rule matches, also if it names its program by a path.
func (r commandRule) met() symptom {
	return symptom{command: func(c code.Command) bool { return r.globs.match(line(c)) || r.globs.match(strings.Join(c, " ")) }}
}

// anyHarm is the symptom of a setting that lets everything through, but for what the rules still stop.
func anyHarm(list []commandRule) symptom {
	return symptom{whole: true, command: func(c code.Command) bool {
		return !slices.ContainsFunc(list, func(r commandRule) bool { return r.globs.match(line(c)) })
	}}
}
