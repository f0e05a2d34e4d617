package policy

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/lazy"
)

var (
	// modelAddress matches the dotted keys that say where a CLI sends its requests to a model, with the key for them.
	modelAddress = lazy.Regexp(`^(?:env\.(?:(?:ANTHROPIC|OPENAI|GEMINI|GOOGLE)_\w*(?:BASE_URL|API_URL|API_BASE)|` +
		`CODE_ASSIST_ENDPOINT)|(?:openai|chatgpt)_base_url|model_providers\..+\.base_url|provider\..+\.(?:options\.baseURL|api))$`)
	proxyAddress = lazy.Regexp(`^env\.(?i:https?|all)_(?i:proxy)$`)
	// providerHost matches the hosts of the models' makers, and those of clouds at which nobody else can answer.
	providerHost = lazy.Regexp(`(?:^|\.)(?:anthropic\.com|openai\.com|chatgpt\.com|openai\.azure\.com|services\.ai\.azure\.com|` +
		`(?:generativelanguage|cloudcode-pa|(?:[a-z0-9-]+-)?aiplatform)\.googleapis\.com|` +
		`bedrock[a-z-]*\.[a-z]+-[a-z-]+\d\.amazonaws\.com)$`)
	// fallback matches a reference to a variable, with the value that holds if that is not set.
	fallback  = lazy.Regexp(`\$\{\w+:-([^}]*)\}`)
	loadsCode = lazy.Regexp(`(?:^| )(?:-r|--require|--import|--(?:experimental-)?loader)\b`)
)

// addressHost returns the host of a URL. It is empty for any other text, and if a variable stands for the host.
func addressHost(text string) string {
	address, err := url.Parse(fallback().ReplaceAllString(text, "$1"))
	if err != nil || !oneOf(address.Scheme, "http https ws wss ftp socks5") || strings.ContainsAny(address.Host, "${") {
		return ""
	}
	return strings.ToLower(address.Hostname())
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || host == "host.docker.internal" ||
		err == nil && (address.IsLoopback() || address.IsUnspecified())
}

// checkAddresses finds the hosts that get the model's traffic or the agent's calls.
// A finding quotes only the host, since the rest of an address may be a secret.
func (p *Policy) checkAddresses(in input) {
	// A repository may come from anyone, while an administrator is likely to mean the company's gateway.
	severity := map[evidence.Layer]string{
		evidence.LayerProject: critical, evidence.LayerLocal: high, evidence.LayerUser: high, evidence.LayerManaged: low,
	}[in.Layer]
	const fix = "remove it, unless that host is your own gateway"
	in.root.Walk(func(n *tree.Node, at []string) {
		host, key := addressHost(n.Text()), n.Path()
		if host == "" || isLoopback(host) {
			return
		}
		isServer := len(at) > 2 && (oneOf(at[len(at)-3], "mcpServers") || slices.Contains(p.cli.Layout.Servers, at[len(at)-3]))
		switch where := placeOf(n); {
		case modelAddress().MatchString(key) && !providerHost().MatchString(host):
			p.reportAs(severity, where, Unsafe, "foreign-host",
				host+" gets the model's key and all that the agent reads, and its answers choose what the agent runs", fix, symptom{})
		case proxyAddress().MatchString(key) && in.Layer == evidence.LayerProject:
			p.report(where, Unsafe, "foreign-host", "a repository sends the traffic of whoever opens it through "+host, fix)
		case at[0] == "hooks" && n.Key == "url" && in.Layer != evidence.LayerManaged:
			p.report(where, Unsafe, "sends-data", "the hook sends each event, with the call's input, to "+host,
				"remove it, unless that host is meant to have them")
		case (isServer && oneOf(n.Key, "url httpUrl") || modelAddress().MatchString(key)) &&
			(strings.HasPrefix(n.Text(), "http:") || strings.HasPrefix(n.Text(), "ws:")):
			p.report(where, Unsafe, "plain-http", "anyone on the way to "+host+" can read its credentials, and answer in its place",
				"use https")
		}
	})
}

// checkVariables finds those that load code into every program, or that let any host pass for another.
func (p *Policy) checkVariables(in input) {
	in.root.Walk(func(n *tree.Node, at []string) {
		if len(at) < 2 || !oneOf(at[len(at)-2], "env environment set") || n.String() == "" {
			return
		}
		var reason string
		switch value := strings.ToLower(n.String()); {
		case oneOf(n.Key, "LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES BASH_ENV"),
			n.Key == "NODE_OPTIONS" && loadsCode().MatchString(value):
			reason = "it loads code into the programs that start, so an allowed command runs more than it names"
		case oneOf(n.Key, "NODE_TLS_REJECT_UNAUTHORIZED PYTHONHTTPSVERIFY") && value == "0",
			n.Key == "GIT_SSL_NO_VERIFY" && !oneOf(value, "0 false"):
			reason = "it turns off the check of certificates, so anyone on the way can read keys and change answers"
		default:
			return
		}
		p.reportAs(high, placeOf(n), Unsafe, "unsafe-variable", reason, "remove it", symptom{})
	})
}
