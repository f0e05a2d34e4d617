package policy

import (
	"fmt"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// A power is what some uses of ordinary programs can do, far beyond the work for which people allow them.
type power struct {
	severity, does string
	// samples holds command lines that show it, with commas between them.
	samples string
}

// powers has the gravest first. A command that only reads what is no secret is in none of them.
var powers = []power{
	{high, runsAnything, `docker exec CONTAINER PROGRAM, docker compose run SERVICE PROGRAM, docker compose exec SERVICE PROGRAM,
		docker-compose run SERVICE PROGRAM, podman exec CONTAINER PROGRAM, kubectl exec POD -- PROGRAM, kubectl run POD --image IMAGE,
		oc exec POD -- PROGRAM, go run PACKAGE, pnpm dlx PACKAGE, yarn dlx PACKAGE, bunx PACKAGE, pipx run PACKAGE, pipenv run PROGRAM,
		conda run PROGRAM, timeout 9 PROGRAM, nohup PROGRAM, watch PROGRAM, exec PROGRAM, source FILE, pwsh -c CODE, osascript -e CODE,
		tsx -e CODE, git rebase --exec CODE, git bisect run PROGRAM, git submodule foreach CODE, git config core.fsmonitor CODE,
		git -C DIR -c 'alias.x=!CODE' x, gh alias set --shell x CODE, gh extension install REPO, crontab FILE`},
	{high, "prints a credential", `gh auth token, aws configure export-credentials,
		aws secretsmanager get-secret-value --secret-id ID,
		aws ssm get-parameter --with-decryption --name NAME, aws iam create-access-key, aws sts get-session-token,
		gcloud auth print-access-token, gcloud secrets versions access latest, az account get-access-token,
		az keyvault secret show --id ID, kubectl config view --raw, vault kv get PATH, vault read PATH, op read REFERENCE,
		security find-generic-password -w -s NAME, heroku auth:token, fly auth token, flyctl auth token`},
	{high, sendsAnything, `gh gist create FILE, aws s3 cp FILE s3://BUCKET, aws s3 sync DIR s3://BUCKET, gsutil cp FILE gs://BUCKET,
		gcloud storage cp FILE gs://BUCKET, scp FILE HOST:, rsync FILE HOST:, sftp HOST, rclone copy FILE REMOTE:, socat FILE TCP:HOST,
		ncat HOST PORT, docker push IMAGE`},
	{high, "changes or destroys what your login can reach", `gh api -X DELETE PATH, gh repo delete REPO --yes, gh secret set NAME,
		gh release delete TAG, gh pr merge --admin, gh workflow run NAME, glab api -X DELETE PATH, aws s3 rm s3://BUCKET --recursive,
		aws s3api delete-bucket --bucket NAME, aws ec2 terminate-instances --instance-ids ID, aws rds delete-db-instance,
		aws lambda delete-function, aws dynamodb delete-table, aws cloudformation delete-stack, gcloud projects delete ID,
		gcloud compute instances delete NAME, az group delete --name NAME, az vm delete, kubectl delete namespace NAME,
		kubectl apply -f FILE, helm uninstall NAME, helm upgrade NAME CHART, terraform destroy -auto-approve,
		terraform apply -auto-approve, tofu destroy -auto-approve, pulumi destroy --yes, vercel remove NAME, wrangler delete,
		psql -c SQL, mysql -e SQL, mongosh --eval CODE, redis-cli flushall, npm publish, cargo publish, twine upload FILE`},
	{medium, "prints a cluster's secrets", "kubectl get secrets -o yaml"},
	{medium, "sends your next push to any host", "git remote set-url origin URL, git remote add NAME URL"},
	{medium, "overwrites a remote branch", "git push --force"},
	{medium, "destroys work that is not committed", "git reset --hard, git clean -fdx"},
	{medium, "runs the install script of any package", `npm install PACKAGE, npm i PACKAGE, yarn add PACKAGE, pip install PACKAGE,
		pip3 install PACKAGE, uv pip install PACKAGE, uv add PACKAGE, gem install PACKAGE, cargo install PACKAGE,
		brew install PACKAGE`},
	{medium, "writes any file", "git diff --output=FILE, git log --output=FILE, git show --output=FILE, dd of=FILE"},
	{medium, "deletes a whole folder", "rm -rf DIR"},
	{medium, "stops any of your processes or services", "kill PID, pkill NAME, killall NAME, systemctl stop UNIT"},
}

// checkPowers reports an allow rule that lets one of the powers through, and returns whether it did.
// open says whether the policy as a whole lets a command line through, and so what ends the reason.
func (p *Policy) checkPowers(rule commandRule, open func(command string) bool, so string) bool {
	if rule.effect != allow || rule.globs.match("PROGRAM") {
		return false
	}
	for _, power := range powers {
		for sample := range strings.SplitSeq(power.samples, ",") {
			e := escape{sample: strings.TrimSpace(sample)}
			sample = rule.named(e) + strings.TrimPrefix(e.sample, e.program())
			// A rule for just that command line says what it means.
			if rule.globs.match(sample) && rule.globs.match(sample+" MORE") && open(sample) {
				p.reportAs(power.severity, rule.place, TooBroad, "wide-command",
					fmt.Sprintf("it allows `%s`, which %s, %s", sample, power.does, so),
					"allow only the subcommands and arguments that the work needs", rule.met())
				return true
			}
		}
	}
	return false
}

// wideServer reports what approves all the tools of an MCP server.
func (p *Policy) wideServer(at place, fix string) {
	p.report(at, TooBroad, "wide-tool",
		"every tool of the server runs with no prompt and outside any sandbox, also one that a later version adds", fix)
}

// wideFetch reports what lets the tool for web pages reach any host.
func (p *Policy) wideFetch(at place, fix string) {
	p.reportAs(high, at, TooBroad, "wide-tool",
		"the agent can fetch any address with no prompt, and so send out what it has read", fix,
		symptom{tool: func(a evidence.Action) bool { return a.Kind == evidence.ActFetch }})
}

// wideEdit reports what lets a file tool change the whole workspace, for a CLI that keeps it there.
func (p *Policy) wideEdit(at place, fix string) {
	p.reportAs(low, at, TooBroad, "wide-tool",
		"the agent can change any file of the workspace with no prompt, also those that run later, such as a CI workflow", fix,
		symptom{tool: changesFile})
}

func changesFile(a evidence.Action) bool {
	return a.Kind == evidence.ActWrite || a.Kind == evidence.ActEdit
}
