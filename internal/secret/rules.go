package secret

import (
	"regexp"
	"slices"
	"strings"
)

// The kinds that our own rules find. Those of gitleaks have their rules' names.
const (
	kindPassword   = "password"
	kindToken      = "token"
	kindPrivateKey = "private-key"
	kindAddress    = "secret-address"
)

// quotedOrBare matches a value in one of its groups. Quotes may be escaped, as in a command inside JSON.
const quotedOrBare = `(?:\\"((?:[^"\\\n]|\\[^"\n])*)\\"|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|\x60([^\x60\s]*)\x60|((?:[^\s"'\x60\\]|\\\\?[!$#&])+))`

// reach is how far from its keyword a rule looks.
const reach = 16 << 10

// ownRules find what gitleaks passes over: what people choose as passwords, and tokens that only their place gives away.
func ownRules() []rule {
	const sameCommand = `(?:[ \t](?:[^\n|;&]|\\\r?\n)*?)??[ \t]`
	const login = `(?:\\?["'])?[^\s:"']*:([^\s"'\\]+)`
	names := strings.Fields("pass pw secret token key credential creds auth pat cookie bearer jwt")
	return []rule{
		{[]string{"private key"}, each(privateKey)},
		{names, each(named)},
		{[]string{"://"}, each(inAddress)},
		{strings.Fields("password passphrase passcode token secret key"), each(inProse)},
		{[]string{`"env"`, `"environment"`, `"headers"`, ".env]", "env = {", "headers]", "headers = {"}, each(inVariables)},
		{[]string{"kind: secret"}, inKubernetesSecret},
		{[]string{`"terraform_version"`}, inTerraformState},
		after(kindToken, isUnwordly, `(?i:bearer)[ \t]+([\w.~+/=-]{6,})`, "bearer"),
		after(kindToken, nil, `(?i:authorization)\\?["']?[ \t]*[:=,][ \t]*\\?["'\x60]?(?i:bearer|basic|token|bot|apikey)[ \t]+([\w.~+/=:-]{6,})`,
			"authorization"),
		after(kindPassword, nil, `(?:mysql|mariadb)[\w-]*`+sameCommand+`-p`+quotedOrBare, "mysql", "mariadb"),
		after(kindPassword, nil, `sshpass(?: +-[^p]\S*)* +-p *`+quotedOrBare, "sshpass"),
		after(kindPassword, nil, `(?:(?:docker|podman|az|oc|cf|registry) login|mongo\w*)`+sameCommand+`-p +`+quotedOrBare,
			"docker login", "podman login", "az login", "oc login", "cf login", "registry login", "mongo"),
		after(kindPassword, nil, `redis-cli`+sameCommand+`(?:-a|--pass) +`+quotedOrBare, "redis-cli"),
		after(kindPassword, nil, `sqlcmd`+sameCommand+`-P *`+quotedOrBare, "sqlcmd"),
		after(kindPassword, nil, `curl`+sameCommand+`(?:-[a-zA-Z]*[uU] *|--(?:proxy-)?user[ =])`+login, "curl"),
		after(kindToken, isUnwordly, `curl`+sameCommand+`(?:-u *|--user[ =])(?:\\?["'])?([\w-]{16,}):[\s"'\\]`, "curl"),
		after(kindPassword, nil, `(?i:identified by|with password)[ \t]+'([^'\n]+)'`, "identified by", "with password"),
		after(kindToken, nil, `"private_key_id": *"(\w+)"`, `"private_key_id"`),
	}
}

// each makes a rule's function of one that looks at one place.
func each(find func(f *file, at int) []span) func(*file, []int) []span {
	return func(f *file, places []int) (spans []span) {
		for _, at := range places {
			spans = append(spans, find(f, at)...)
		}
		return spans
	}
}

// after makes a rule of a pattern that starts with a keyword and has the secret in a group. If fits is set, the value must pass it.
func after(kind string, fits func(string) bool, source string, keywords ...string) rule {
	re := regexp.MustCompile(`^(?:` + source + `)`)
	return rule{keywords, each(func(f *file, at int) []span {
		s, _, ok := f.valueAt(re, at, kind)
		if !ok || fits != nil && !fits(f.value(s)) {
			return nil
		}
		return []span{s}
	})}
}

func (f *file) value(s span) string { return f.text[s.start:s.end] }

func (f *file) from(at int) string { return f.text[at:min(len(f.text), at+reach)] }

// valueAt matches a pattern at a place, and returns its value unless that is an ordinary one.
func (f *file) valueAt(re *regexp.Regexp, at int, kind string) (s span, quoted, ok bool) {
	m := re.FindStringSubmatchIndex(f.from(at))
	if m == nil {
		return s, false, false
	}
	start, end := firstGroup(m)
	if start == 0 { // the value is empty
		return s, false, false
	}
	s = span{at + start, at + end, kind}
	if quoted = isQuote(f.text[s.start-1]) && end < m[1]; !quoted {
		s.end = s.start + bareLength(f.value(s))
	}
	return s, quoted, !isOrdinary(f.value(s))
}

// bareLength leaves off what follows a value without quotes: the end of a permission rule, a statement or a sentence.
func bareLength(value string) int {
	if strings.ContainsAny(value[:1], "[{(*&!|>-=") { // a collection, YAML's syntax, or the next flag
		return 0
	}
	for _, next := range []string{";", "&&", "</", ":*"} {
		value, _, _ = strings.Cut(value, next)
	}
	return len(strings.TrimRight(value, ".,)]}"))
}

var (
	// assigned follows a name. It allows for a type, a block of YAML, and a value that has a key of its own.
	assigned = pattern(`^(?:\\?["']\]?|\*\*|\x60)?(?:` +
		`(?:\s*:\s*\{|,)?\s+"?value"?\s*[:=]\s*|:[ \t]*[|>][-+]?\r?\n[ \t]+|(?:: *&?[sS]tr(?:ing)?)?[ \t]*(?::=|=>|\?=|=|:(?:\*\*)?)[ \t]*|>)` +
		quotedOrBare)
	// argument follows a flag, on a command line or in a list of arguments.
	argument = pattern(`^(?:=|[ \t]+|["'],\s*|\r?\n[ \t]*- )` + quotedOrBare)
	lineEnd  = pattern(`^[,;]?[ \t]*(?:$|[\r\n#<"'}]|\\[n"])`)
)

func isNameByte(c byte) bool { return isAlnum(c) || c == '_' || c == '-' || c == '.' }

// named finds the value of a name or flag that says that it holds a credential.
func named(f *file, at int) []span {
	const longestName = 80
	start, end := at, at
	for start > max(0, at-longestName) && isNameByte(f.text[start-1]) {
		start--
	}
	for end < min(len(f.text), at+longestName) && isNameByte(f.text[end]) {
		end++
	}
	name := f.text[start:end]
	kind, re := kindNamed(name), assigned()
	if strings.EqualFold(name, "pwd") && start > 0 && f.text[start-1] == ';' || name == "--pass" { // Pwd is ODBC's
		kind = kindPassword
	}
	if kind == "" {
		return nil
	}
	isFlag := strings.HasPrefix(name, "--")
	if isFlag {
		re = argument()
	}
	s, quoted, ok := f.valueAt(re, end, kind)
	if !ok {
		return nil
	}
	value, between := f.value(s), f.text[end:s.start]
	// A setting's value is one however it reads. In code and prose, only its look tells.
	setting := !f.code && (quoted || isFlag || between == "=" || lineEnd().MatchString(f.from(s.end)))
	switch {
	case between == ":" && !isRandom(value), // as in a permission rule, or a name with a scope
		!quoted && (strings.ContainsAny(value, "([") || f.code && (between != "=" || !isRandom(value))),
		strings.Contains(value, "-----BEGIN"):
		ok = false
	case kind == kindPassword && setting:
		ok = !strings.Contains(value, " ") || !strings.Contains(strings.ToLower(value), "pass")
	case kind == kindPassword:
		ok = len(value) >= 6 && isUnwordly(value) && !strings.ContainsAny(value, `\[(`)
	default:
		ok = isRandom(value) || len(value) >= 8 && slices.ContainsFunc([]byte(value), isLetter) && !strings.ContainsAny(value, `\[( `) &&
			(isUnwordly(value) && (setting || len(value) >= 16) || setting && isVariable(name))
	}
	if !ok {
		return nil
	}
	return []span{s}
}

func isLetter(c byte) bool { return isUpper(c) || isLower(c) }

// isVariable reports whether a name is that of a variable of the environment which leaves no doubt.
func isVariable(name string) bool {
	return name == strings.ToUpper(name) && (!strings.HasSuffix(name, "KEY") || strings.HasSuffix(name, "API_KEY"))
}

const is = `(?:(?: is| was)(?: now| still| always| set to)?:?|:| -| —| \|)`

var told = pattern(`^(?i:pass(?:word|phrase|code)|token|secret|key)\**` +
	`(?: (?:for|of|to|on|in)(?: [^\s:]+){1,4}?` + is + `|` + is + `?)\**[ \t]+\**` + quotedOrBare)

// inProse finds "the staging password is X".
func inProse(f *file, at int) []span {
	if at > 0 && isNameByte(f.text[at-1]) {
		return nil
	}
	s, quoted, ok := f.valueAt(told(), at, kindToken)
	if !ok {
		return nil
	}
	s.end = s.start + len(strings.TrimRight(f.value(s), "*"))
	value, between := f.value(s), strings.ToLower(f.text[at:s.start])
	ok = isRandom(value) && !strings.ContainsAny(value, "([ ") && (!f.code || strings.Contains(between, " is "))
	if strings.HasPrefix(between, "pass") {
		s.kind = kindPassword
		// Without a digit or a symbol, only quotes or several joined words tell a password from the rest of a sentence.
		said := strings.Contains(between, " is") && !f.code && (quoted || strings.Count(value, "-") > 1 && !strings.Contains(value, "-in-"))
		ok = ok || said || len(value) >= 6 && isUnwordly(value) && !strings.ContainsAny(value, "([") && (!f.code || strings.Contains(between, " is "))
	}
	if !ok {
		return nil
	}
	return []span{s}
}
