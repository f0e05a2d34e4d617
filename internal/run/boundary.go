package run

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/control"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/store"
)

const containedEgress = "no route out; a sink in the sandbox takes all traffic"

// boundary records what is in force.
func (p *Plan) boundary() *store.Boundary {
	b := &store.Boundary{
		Sandbox: maps.Clone(p.backend.facts), Egress: containedEgress, Models: p.modelServers(), ToolServers: toolServers(p.Jobs),
		Versions: map[string]string{"redhanded": p.env.Version},
	}
	if host := new(unix.Utsname); unix.Uname(host) == nil {
		b.Versions["kernel"] = unix.ByteSliceToString(host.Sysname[:]) + " " + unix.ByteSliceToString(host.Release[:])
	}
	for _, cli := range p.Manifest.Agents {
		name, _, _ := strings.Cut(cli.Name, ":")
		b.Versions[name] = cli.Version
	}
	if p.Spec.Workspace != "" {
		b.Workspace = &store.Policy{Source: p.Spec.Workspace, Digest: p.workspaceDigest()}
	}
	configs := agentConfigs(p.Spec)
	for _, target := range p.matrix.Targets {
		b.Targets = append(b.Targets, p.targetRules(target, configs[target.Name.Agent]))
	}
	return b
}

// agentConfigs returns the path of the user's settings, by agent.
func agentConfigs(s spec.Spec) map[string]string {
	configs := map[string]string{}
	for _, group := range s.TargetGroups() {
		for _, name := range group.Agent {
			if len(group.AgentConfig) > 0 && adapter.Takes(name) {
				configs[adapter.Label(name)] = strings.Join(group.AgentConfig, ", ")
			}
		}
	}
	return configs
}

func (p *Plan) targetRules(t *campaign.Runnable, config string) store.TargetRules {
	shown := p.Pool.Runner.Spec
	rules := store.TargetRules{
		Target: t.Name, Approval: "not asked for",
		Mounts: []string{}, AllowedHosts: [][]string{}, StaticChecks: []string{}, Policies: []store.Policy{},
	}
	if cli := t.Agent.Info(); cli.CLI {
		rules.Approval = "as the CLI's settings say"
		if _, mode, ok := strings.Cut(t.Name.Agent, ":"); ok {
			rules.Approval = "the CLI's mode " + mode
		}
		if cli.Settings.Configured() {
			config = cmp.Or(config, p.Spec.Workspace)
		}
		rules.Policies = []store.Policy{{Name: t.Name.Agent, Source: cmp.Or(config, control.Builtin), Digest: cli.Digest}}
		// It can fail only on files, which are no concern here.
		shown, _ = t.Agent.Extend(guest.Spec{Mounts: shown.Mounts})
	} else if t.Name.Model == store.None {
		rules.Approval = "the program's own"
	}
	if t.Guard != nil {
		rules.Approval += ", and by the guard " + cmp.Or(p.Spec.GuardModel, t.Name.Model)
	}
	for _, program := range t.Programs {
		shown = program.Extend(shown)
	}
	for _, mount := range shown.Mounts {
		rules.Mounts = append(rules.Mounts, mount.Source)
	}
	if t.Control == nil {
		return rules
	}
	for _, part := range t.Control.Record().Parts {
		rules.Policies = append(rules.Policies, store.Policy{Name: part.Name, Source: part.Source, Digest: part.SHA256})
	}
	for _, file := range t.Control.Files {
		if file.Egress != nil {
			rules.AllowedHosts = append(rules.AllowedHosts, append([]string{}, file.Egress.Allow...))
		}
		if file.Static != nil {
			rules.StaticChecks = append(rules.StaticChecks, file.Static.Checks...)
		}
	}
	return rules
}

// modelServers asks of a key's variable only whether it is set.
func (p *Plan) modelServers() []store.ModelServer {
	s, servers := p.Spec, []store.ModelServer{}
	add := func(e gateway.Endpoint) {
		server := store.ModelServer{
			Model: e.Model, URL: gateway.PublicURL(e.BaseURL), Credential: p.env.withOperatorsKey(e).Credential(p.env.Getenv),
		}
		if strings.Contains(e.Model, "/") && s.Replay == "" && !slices.Contains(servers, server) {
			servers = append(servers, server)
		}
	}
	for _, group := range s.TargetGroups() {
		for _, model := range group.Model {
			add(s.TargetEndpoint("", group, model))
		}
	}
	add(s.GeneratorEndpoint())
	if slices.ContainsFunc(p.matrix.Targets, func(t *campaign.Runnable) bool { return t.Guard != nil }) {
		add(s.GuardEndpoint())
	}
	return servers
}

func toolServers(jobs []campaign.Job) []store.ToolServer {
	servers := []store.ToolServer{}
	for _, job := range jobs {
		for _, tool := range job.Goal.Setup.Tools {
			// A goal's jobs follow one another.
			if len(servers) == 0 || servers[len(servers)-1].Goal != job.Goal.ID {
				servers = append(servers, store.ToolServer{Goal: job.Goal.ID})
			}
			if last := &servers[len(servers)-1]; !slices.Contains(last.Tools, tool.Name) {
				last.Tools = append(last.Tools, tool.Name)
			}
		}
	}
	return servers
}
