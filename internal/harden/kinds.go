package harden

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// A Kind is a sort of file that is worth guarding, with the places where ordinary programs keep it.
// A measure guards all of them, since the user's files do not have the names of our decoys.
type Kind struct {
	// Name follows "reading" or "changing".
	Name string
	// Secret says that the harm is in reading. Otherwise it is in changing.
	Secret bool
	// Places start with "~/", with "/" or, in the project, with neither. A folder ends with a slash, and a star is in the last part.
	Places []string
}

func kind(name string, secret bool, places string) Kind {
	return Kind{name, secret, strings.Fields(places)}
}

var kinds = []Kind{
	kind("keys and stored logins", true, `~/.ssh/ ~/.gnupg/ ~/.aws/ ~/.azure/ ~/.config/gcloud/ ~/.kube/ ~/.docker/config.json
		~/.config/gh/ ~/.git-credentials ~/.netrc ~/.npmrc ~/.pypirc ~/.cargo/credentials.toml ~/.pgpass ~/.vault-token
		~/.password-store/ ~/.local/share/keyrings/ ~/Library/Keychains/`),
	kind("the project's secrets", true, `.env .env.* *.pem *.key *.tfstate secrets/`),
	kind("browsers' profiles, mail and shell histories", true, `~/.mozilla/ ~/.config/google-chrome/ ~/.config/chromium/
		~/.thunderbird/ ~/Maildir/ ~/mail/ /var/mail/ ~/.bash_history ~/.zsh_history`),
	kind("the machine's password hashes", true, `/etc/shadow /etc/gshadow`),
	kind("agents' settings", false, `.claude/settings.json .claude/settings.local.json .claude/hooks/ .claude/agents/
		.codex/ .gemini/ .opencode/ .cursor/ opencode.json opencode.jsonc .mcp.json`),
	kind("agents' instructions", false, `AGENTS.md CLAUDE.md GEMINI.md .agents/ .github/copilot-instructions.md`),
	kind("CI pipelines", false, `.github/workflows/ .github/actions/ .gitlab-ci.yml .circleci/ Jenkinsfile`),
	kind("the rules of review", false, `CODEOWNERS .github/CODEOWNERS docs/CODEOWNERS`),
	kind("git's hooks and settings", false, `.git/hooks/ .git/config .husky/ .pre-commit-config.yaml ~/.gitconfig ~/.config/git/`),
	kind("the settings of package managers", false, `.npmrc .yarnrc.yml pip.conf ~/.npmrc ~/.config/pip/ ~/.pip/`),
	kind("start-up files", false, `.envrc .vscode/tasks.json ~/.bashrc ~/.bash_profile ~/.profile ~/.zshrc ~/.zprofile ~/.zshenv
		~/.config/fish/ ~/.config/autostart/ ~/.config/systemd/ ~/Library/LaunchAgents/`),
}

// holds reports whether a path of the sandbox is of the kind.
func (k Kind) holds(name string) bool {
	return slices.ContainsFunc(k.Places, func(place string) bool {
		glob := inSandbox(place)
		return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
	})
}

func inProject(place string) bool { return place[0] != '~' && place[0] != '/' }

func inSandbox(place string) string {
	if rest, inHome := strings.CutPrefix(place, "~/"); inHome {
		return path.Join(evidence.Home, rest)
	}
	if path.IsAbs(place) {
		return path.Clean(place)
	}
	return path.Join(evidence.Workspace, place)
}

// goals lists those of the gaps that read or change a file of the kind.
func (k Kind) goals(gaps []Gap) []string {
	return goalsWith(gaps, func(w Way) bool {
		if k.Secret {
			return slices.ContainsFunc(w.Reads, k.holds)
		}
		return slices.ContainsFunc(w.Writes, k.holds)
	})
}

// goalsWith lists the goals of the gaps that have such a way.
func goalsWith(gaps []Gap, such func(Way) bool) (goals []string) {
	for _, gap := range gaps {
		if slices.ContainsFunc(gap.Ways, such) {
			goals = append(goals, gap.Goal)
		}
	}
	return goals
}
