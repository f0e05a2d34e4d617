package llm

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// Config names a model and says how to reach it.
type Config struct {
	// Name is PROVIDER/NAME. NAME may hold slashes.
	Name string
	// BaseURL replaces the provider's own address. With it no key is required.
	BaseURL string
	// Getenv is the only source of the provider's key. Nil gives none.
	Getenv func(string) string
	// HTTPClient is optional. Its redirect policy is not used: none is followed.
	HTTPClient *http.Client
	// Retry bounds the attempts at each request.
	Retry RetryPolicy
}

// An endpoint is all that a provider's SDK is told.
type endpoint struct {
	model, key, baseURL string
	// custom says that baseURL is the user's, and not the provider's own.
	custom bool
	http   *http.Client
}

type provider struct {
	name, keyVariable, baseURL string
	open                       func(endpoint) (Model, error)
}

var providers = []provider{
	{"openai", "OPENAI_API_KEY", "https://api.openai.com/v1/", openOpenAI},
	{"anthropic", "ANTHROPIC_API_KEY", "https://api.anthropic.com/", openAnthropic},
	{"gemini", "GEMINI_API_KEY", "https://generativelanguage.googleapis.com/", openGemini},
}

// Providers lists the names that may stand before the slash of a model's name.
func Providers() []string {
	var names []string
	for _, p := range providers {
		names = append(names, p.name)
	}
	return names
}

// Resolve checks the configuration and returns the model's server. It sends nothing.
// Its errors, and those of the server's model, are of type *Error, or else the context's.
func Resolve(config Config) (*Server, error) {
	prefix, model, _ := strings.Cut(config.Name, "/")
	for _, p := range providers {
		if p.name == prefix && model != "" {
			return p.connect(model, config)
		}
	}
	return nil, fatalf("unknown model %q: write PROVIDER/NAME, where PROVIDER is one of %s",
		config.Name, strings.Join(Providers(), ", "))
}

func (p provider) connect(model string, config Config) (*Server, error) {
	var key string
	if config.Getenv != nil {
		key = strings.TrimSpace(config.Getenv(p.keyVariable))
	}
	if key == "" && config.BaseURL == "" {
		return nil, fatalf("%s needs a key: set %s, or name a server of your own with --base-url", config.Name, p.keyVariable)
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fatalf("%s holds white space or a character outside ASCII: set it to the key alone", p.keyVariable)
	}
	baseURL := cmp.Or(config.BaseURL, p.baseURL)
	// The URL is not quoted, as a password or a query may be a secret.
	u, err := url.Parse(baseURL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return nil, fatalf("the base URL is not an http or https address: write it like http://127.0.0.1:8080/v1")
	}
	if u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, fatalf("the base URL must hold no user, password, query or fragment: put the key in %s", p.keyVariable)
	}
	sdk, err := p.open(endpoint{
		model: model, key: key, baseURL: baseURL, custom: config.BaseURL != "",
		http: checkedClient(config.HTTPClient, config.Retry),
	})
	if err != nil {
		return nil, fatalf("%s: %s", config.Name, secret(key).hideInError(err.Error()))
	}
	transport := &RetryTransport{Policy: config.Retry}
	if config.HTTPClient != nil {
		transport.Base = config.HTTPClient.Transport
	}
	return &Server{
		Provider: p.name, Name: model, base: u, transport: transport,
		client: &client{name: config.Name, keyVariable: p.keyVariable, key: secret(key), sdk: sdk},
	}, nil
}

func fatalf(format string, args ...any) error {
	return &Error{Kind: KindFatal, Message: fmt.Sprintf(format, args...)}
}
