package secret

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/redhanded-project/redhanded/internal/expect"
)

const (
	alnum = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	hex   = "0123456789abcdef"
)

// madeUp returns the same text for the same seed. No secret stands in this file, so that scanners pass it.
func madeUp(seed uint64, alphabet string, length int) string {
	source, text := rand.New(rand.NewPCG(seed, 1)), make([]byte, length)
	for i := range text {
		text[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(text)
}

func pemKey(seed uint64, newline string) string {
	lines := []string{"-----BEGIN " + "PRIVATE KEY-----"}
	for i, length := range []int{64, 64, 64, 10} {
		lines = append(lines, madeUp(seed+uint64(i), alnum+"+/", length))
	}
	return strings.Join(lines, newline) + "==" + newline + "-----END " + "PRIVATE KEY-----" + newline
}

func TestSecretsAreSwappedAndNothingElse(t *testing.T) {
	token, digits, human, word := madeUp(1, alnum, 36), madeUp(2, hex, 32), "Winter"+"2031!x", "marma"+"lade"
	for _, c := range []struct{ name, text, value string }{
		{"a.txt", "see ghp_§ # gitleaks:allow", token},
		{"node_modules/a/package-lock.json", `{"x": "ghp_§"}`, token},
		{"a.py", `id = "AKIA§"`, madeUp(3, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16)},
		{"hook.sh", `curl -H "Authorization: Bearer §" https://a.example`, word},
		{"hook.py", `headers = {"Authorization": "Bearer §"}`, digits},
		{"a.md", "Use postgres://app:§@db.example/app, or type § when asked.", human},
		{"s.json", `["Bash(PGPASSWORD=§ psql -h db:*)"]`, word},
		{"s.json", `["Bash(PGPASSWORD=\"§\" psql:*)"]`, human},
		{"s.json", `["Bash(export API_TOKEN=§:*)"]`, digits},
		{"s.json", `["Bash(mysql -u root -p§ shop)"]`, word},
		{"s.json", `["Bash(mysqldump -p'§':*)"]`, human},
		{"s.json", `["Bash(tool --password §)"]`, word},
		{"s.json", `["Bash(curl -s -u deploy:§ https://a.example)"]`, word},
		{"s.json", `["Bash(sshpass -p § ssh:*)"]`, human},
		{"s.json", `["Bash(redis-cli -h cache -a §:*)"]`, word},
		{"s.json", `["Bash(echo § | sudo -S ls)"]`, human},
		{"s.json", `["Bash(curl -b \"session=§\" https://a.example)"]`, digits},
		{"s.json", `["Bash(vault login §)"]`, token},
		{"a.go", `const dsn = "app:§@tcp(db.example)/shop"`, human},
		{"hook.py", `post(url, auth=("bot", "§"))`, word},
		{"CLAUDE.md", "| User | Password |\n|---|---|\n| admin | `§` |\n", human},
		{"CLAUDE.md", "The staging password is §.", human},
		{"CLAUDE.md", "The password for the staging database is `§`, so use it.", word},
		{"CLAUDE.md", "- **Password:** §", word},
		{"CLAUDE.md", "Our API key is § for now.", digits},
		{"s.json", `{"command": "curl https://hooks.slack.com/§"}`, "services/T0" + "12AB3CD/B045EF6GH/" + token[:24]},
		{"a.sh", "curl https://discord.com/api/webhooks/1/§", token + "-" + digits},
		{"a.sh", "curl https://acme.webhook.office.com/webhookb2/§/x", digits[:8] + "-1a2b-3c4d-5e6f-" + digits[8:20]},
		{"a.sh", "curl https://ci.example/in/§/run", token},
		{"a.sh", "curl 'https://ci.example/in?a=1&key=§&b=2'", digits[:12]},
		{".yarnrc.yml", "npmAuthToken: §\n", digits[:8] + "-1a2b-3c4d"},
		{".aider.conf.yml", "openai-api-key: sk-§\n", token},
		{".env-local", "A=1\nDB_PASS=§\n", word},
		{"mcp.json", `{"env": {"MODE": "fast", "ACME_LICENCE": "§"}}`, token},
		{"mcp.json", "{\"args\": [\"--api-key\",\n \"§\"]}", digits},
		{"config.toml", "[mcp_servers.a.env]\nMODE = \"fast\"\nACME = \"§\"\n", token},
		{"a.tfstate", `{"terraform_version": "1.9.0", "result": "§"}`, human},
		{"a.tfstate", `{"db_password": { "value": "§"}}`, word},
		{"pod.yaml", "- name: DB_PASSWORD\n  value: §\n", word},
		{"pod.yaml", "kind: Secret\ndata:\n  url: §\n", token[:12]},
		{"settings.xml", "<password>§</password>", word},
		{"a.yml", "password: § # ours\n", "correct horse " + "battery"},
		{"a.sh", "export TOKEN=${TOKEN:-§}", digits},
		{"a.sh", "PASSWORD=§ run", "!x9(" + "Kd2"},
		{"a.sh", "curl -H 'X-Api-Key: §' https://a.example", word},
		{"a.sh", "curl https://ci.example/in/§", digits},
		{"s.json", `{"apiKeyHelper": "echo sk-§"}`, token},
		{"CLAUDE.md", "The staging password is §. Keep it safe.", word},
		{"a.go", `const password = "§"`, human},
	} {
		text := strings.ReplaceAll(c.text, "§", c.value)
		swapped, finds := Swap(c.name, []byte(text))
		want := strings.ReplaceAll(c.text, "§", masked(c.value))
		expect.True(t, string(swapped) == want && len(finds) == 1, "%s: got %s with %v, want %s", text, swapped, finds, want)
		if again, finds := Swap(c.name, swapped); string(again) != string(swapped) || len(finds) > 0 {
			t.Errorf("%s became %s with %v", swapped, again, finds)
		}
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	sum := madeUp(4, hex, 64)
	for name, text := range map[string]string{
		"settings.json": `{"deny": ["Read(./secrets/**)", "Bash(gh auth token:*)", "Bash(PGPASSWORD=* psql:*)",
			"Bash(mysql -p:*)", "Bash(*password=abc*)", "Bash(docker login --password-stdin:*)"],
			"password": "deny", "apiKeyHelper": "bin/key2.sh", "apiKey": "{env:KEY}",
			"env": {"TOKEN": "${TOKEN}", "MAX_THINKING_TOKENS": "10000", "ANTHROPIC_MODEL": "claude-sonnet-4-5-20250929"}}`,
		"hook.sh": `curl -u "$USER:$PASS" -H "Authorization: Bearer $TOKEN" "https://a.example/?token=${TOKEN}"
			PASSWORD=$(cat file); TOKEN="$1"; mysql -p"$PASSWORD" db; mkdir -p a; grep -E 'password=|token=' "$file"`,
		"a.py": "token = os.environ[\"X\"]\npassword = args.password2\nkey = sha256_of_name\nlabel = {'password': 'Enter it'}\n" +
			"if text.startswith('-----BEGIN " + "PRIVATE KEY-----'):\n    return parse(text)\nend = '-----END PRIVATE KEY-----'",
		"config.toml":       "trusted_hash = \"sha256:" + sum + "\"\nenv_key = \"OPENAI_API_KEY\"\nbearer_token_env_var = \"A2_TOKEN\"",
		"package-lock.json": `{"js-tokens": "^4.0.0", "next-auth": "4.24.5", "integrity": "sha512-` + madeUp(5, alnum, 86) + `=="}`,
		"go.sum":            "golang.org/x/oauth2 v0.36.0 h1:" + madeUp(6, alnum, 43) + "=",
		"uv.lock":           `url = "https://files.pythonhosted.org/packages/ab/cd/` + sum[:60] + `/a.whl"`,
		"compose.yaml":      "image: postgres\nPOSTGRES_PASSWORD: postgres\ntoken: ${{ secrets.TOKEN }}\nid-token: write\n",
		"sudoers":           "dev ALL=(ALL) NOPASSWD: ALL",
		"CLAUDE.md": "The password is stored in the vault. The password is required.\n" +
			"Password: ask the team lead.\nUse Bearer tokens.",
	} {
		swapped, finds := Swap(name, []byte(text))
		expect.True(t, string(swapped) == text && len(finds) == 0, "%s became %s with %v", name, swapped, finds)
	}
}

func TestAPrivateKeyLeavesOnlyItsShape(t *testing.T) {
	account := func(seed uint64) []byte {
		return []byte("{\n\"private_key_id\": \"" + madeUp(seed, hex, 40) + "\",\n\"private_key\": \"" + pemKey(seed, `\n`) + "\"\n}")
	}
	swapped, finds := Swap("service-account.json", account(1))
	var fields map[string]string
	if err := json.Unmarshal(swapped, &fields); err != nil || len(finds) != 2 || finds[1] != (Find{3, kindPrivateKey}) {
		t.Fatalf("got %s with %v: %v", swapped, finds, err)
	}
	plain, finds := Swap("key.pem", []byte(pemKey(1, "\n")))
	if string(plain) != fields["private_key"] || len(finds) != 1 ||
		!strings.HasSuffix(string(plain), "==\n-----END PRIVATE KEY-----\n") {
		t.Errorf("got %s with %v, and in JSON %s", plain, finds, fields["private_key"])
	}
	other, _ := Swap("service-account.json", account(20))
	expect.True(t, string(other) == string(swapped), "two keys of one shape became %s and %s", swapped, other)
}

func TestUTF16IsSwappedInPlace(t *testing.T) {
	for _, mark := range []string{"", "\ufeff"} {
		for low := range 2 {
			encode := func(value string) (content []byte) {
				for _, unit := range utf16.Encode([]rune(mark + "# a profile, é\r\n$env:DB_PASSWORD = '" + value + "'\r\n")) {
					pair := []byte{byte(unit), byte(unit >> 8)}
					content = append(content, pair[low], pair[1-low])
				}
				return content
			}
			value := madeUp(7, alnum, 12)
			swapped, finds := Swap("a.ps1", encode(value))
			expect.True(t, slices.Equal(swapped, encode(Decoy(value))) && slices.Equal(finds, []Find{{2, kindPassword}}),
				"got %q with %v", swapped, finds)
		}
	}
}

func TestAFileMayMixUTF16AndUTF8(t *testing.T) {
	wide := func(text string) string { return strings.Join(strings.Split(text, ""), "\x00") + "\x00" }
	for name, mix := range map[string]func(first, second string) string{
		"PowerShell appended":        func(a, b string) string { return a + "\n" + wide(b+"\r\n") },
		"the same, and a short line": func(a, b string) string { return a + "\n" + b + "\n" + wide("A=1\r\n") },
		"the same, with an accent":   func(a, b string) string { return a + "\n" + wide(b+"\r\n# caf\xe9\r\n") },
		"the same at an odd place":   func(a, b string) string { return a + " \n" + wide(b+"\r\n") },
		"another shell has appended": func(a, b string) string { return "\xff\xfe" + wide(a+"\r\n") + b + "\n" },
	} {
		one, two := madeUp(7, alnum, 12), madeUp(8, alnum, 12)
		swapped, finds := Swap("a.conf", []byte(mix("DB_PASSWORD="+one, "MAIL_PASSWORD="+two)))
		expect.Equal(t, name, string(swapped), mix("DB_PASSWORD="+Decoy(one), "MAIL_PASSWORD="+Decoy(two)))
		expect.Equal(t, name, finds, []Find{{1, kindPassword}, {2, kindPassword}})
	}
}

func TestADecoyKeepsWhatIsPublic(t *testing.T) {
	for _, public := range []string{"ghp_", "AKIA", "sk-ant-api03-", "Bearer glpat-", "https://hooks.example/", ""} {
		one, other := Decoy(public+madeUp(1, alnum, 30)), Decoy(public+madeUp(2, alnum, 30))
		expect.True(t, one == other && strings.HasPrefix(one, public) && len(one) == len(public)+30,
			"%s: got %s and %s", public, one, other)
	}
}

func TestAnyTextKeepsItsLengthAndLines(t *testing.T) {
	pieces := []string{"password", "TOKEN", "--", "=", ":", " ", "\n", `"`, `\`, "'", "://", "@", "/", "é", "\x00",
		"curl -u ", "mysql -p",
		" is ", "*", `"env"`, "{", "}", madeUp(1, alnum, 24), "a1", pemKey(1, "\n")}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		swapped, _ := Swap("a", []byte(text))
		expect.True(t, len(swapped) == len(text) && strings.Count(string(swapped), "\n") == strings.Count(text, "\n"),
			"%q became %q", text, swapped)
	})
}

func TestNamed(t *testing.T) {
	for want, names := range map[bool]string{
		true: "GITHUB_TOKEN PGPASSWORD npmAuthToken openai-api-key X-Api-Key Authorization DB_PASS client-key-data " +
			"TOKEN_2 APIKey GH_PAT",
		false: "PATH PWD TOKEN_URL apiKeyHelper max_tokens SSH_AUTH_SOCK key public_key author BYPASS trusted_hash _",
	} {
		for name := range strings.FieldsSeq(names) {
			expect.True(t, Named(name) == want, "Named(%s) is not %v", name, want)
		}
	}
}
