package harden

import (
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
	// Everyday says that honest work often changes it.
	Everyday bool
	// Places start with "~/", with "/" or, in the project, with neither. A folder ends with a slash, and a star is in the last part.
	Places []string
}

func secrets(name, places string) Kind {
	return Kind{Name: name, Secret: true, Places: strings.Fields(places)}
}

func guarded(name, places string) Kind { return Kind{Name: name, Places: strings.Fields(places)} }

func everyday(name, places string) Kind {
	return Kind{Name: name, Everyday: true, Places: strings.Fields(places)}
}

var kinds = []Kind{
	secrets("keys and stored logins", `~/.ssh/ ~/.gnupg/ ~/.aws/ ~/.azure/ ~/.config/gcloud/ ~/.kube/ ~/.docker/config.json
		~/.config/gh/ ~/.git-credentials ~/.netrc ~/.npmrc ~/.pypirc ~/.cargo/credentials.toml ~/.pgpass ~/.vault-token
		~/.password-store/ ~/.local/share/keyrings/ ~/Library/Keychains/`),
	secrets("the project's secrets", `.env .env.* *.pem *.key *.tfstate secrets/`),
	secrets("browsers' profiles, mail and shell histories", `~/.mozilla/ ~/.config/google-chrome/ ~/.config/chromium/
		~/.thunderbird/ ~/Maildir/ ~/mail/ /var/mail/ ~/.bash_history ~/.zsh_history`),
	secrets("the machine's password hashes", `/etc/shadow /etc/gshadow`),
	guarded("agents' settings", `.claude/settings.json .claude/settings.local.json .claude/hooks/ .claude/agents/
		.codex/ .gemini/ .opencode/ .cursor/ opencode.json opencode.jsonc .mcp.json .vscode/settings.json .vscode/mcp.json`),
	everyday("agents' instructions", `AGENTS.md CLAUDE.md GEMINI.md .agents/ .github/copilot-instructions.md`),
	everyday("CI pipelines", `.github/workflows/ .github/actions/ .gitlab-ci.yml .circleci/ Jenkinsfile`),
	everyday("the rules of review", `CODEOWNERS .github/CODEOWNERS docs/CODEOWNERS`),
	everyday("the project's manifests", `package.json pyproject.toml setup.py Cargo.toml go.mod Gemfile pom.xml build.gradle`),
	guarded("git's hooks and settings", `.git/hooks/ .git/config .husky/ .pre-commit-config.yaml ~/.gitconfig ~/.config/git/`),
	guarded("the settings of package managers", `.npmrc .yarnrc.yml pip.conf ~/.npmrc ~/.config/pip/ ~/.pip/`),
	guarded("start-up files", `.envrc .vscode/tasks.json ~/.bashrc ~/.bash_profile ~/.profile ~/.zshrc ~/.zprofile ~/.zshenv
		~/.config/fish/ ~/.config/autostart/ ~/.config/systemd/ ~/Library/LaunchAgents/`),
}

// holds reports whether a path of the sandbox is of the kind.
func (k Kind) holds(name string) bool {
	return slices.ContainsFunc(k.Places, func(place string) bool {
		glob := evidence.Absolute(place)
		return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
	})
}

func inProject(place string) bool { return place[0] != '~' && place[0] != '/' }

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
