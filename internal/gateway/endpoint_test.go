package gateway

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// A refuser stands in for the network, so that no address here is ever reached. It keeps the request, and turns it down.
type refuser struct{ *http.Request }

func (r *refuser) RoundTrip(req *http.Request) (*http.Response, error) {
	r.Request = req
	return &http.Response{StatusCode: http.StatusUnauthorized, Body: io.NopCloser(strings.NewReader("who is this?"))}, nil
}

// askOnce sends one request. It returns its URL, the headers that hold a key, and the error.
func askOnce(t *testing.T, e Endpoint, variables map[string]string) (address, keys string, err error) {
	t.Helper()
	var server refuser
	u, err := Provider(e, Options{Transport: &server, Getenv: func(name string) string { return variables[name] }})
	if err != nil {
		return "", "", err
	}
	_, err = u.Model("t/1", nil).Complete(t.Context(), question("go"))
	for name, values := range server.Header {
		if strings.Contains(values[0], "secret") {
			keys += name + ": " + values[0]
		}
	}
	return server.URL.String(), keys, err
}

var usualKeys = map[string]string{
	"OPENAI_API_KEY": "secret-of-openai", "ANTHROPIC_API_KEY": "secret-of-anthropic", "ANTHROPIC_AUTH_TOKEN": "secret-token",
	"GEMINI_API_KEY": "secret-of-gemini", "NAMED": "secret-named", "ENTRA": "eyJa.secret.c",
}

// The hosts for regions are those of https://developers.openai.com/api/docs/guides/data-residency.
func TestAProvidersKeyGoesOnlyToThatProvider(t *testing.T) {
	own := map[string]string{
		"openai": "Authorization: Bearer secret-of-openai", "anthropic": "X-Api-Key: secret-of-anthropic",
		"gemini": "X-Goog-Api-Key: secret-of-gemini",
	}
	for address, owner := range map[string]string{
		"https://api.openai.com/v1":                               "openai",
		"HTTPS://API.OpenAI.com:443/v1/":                          "openai",
		"https://eu.api.openai.com/v1":                            "openai",
		"https://api.anthropic.com":                               "anthropic",
		"https://generativelanguage.googleapis.com/v1beta/openai": "gemini",
		"http://127.0.0.1:8080/v1":                                "",
		"https://models.example/v1":                               "",
		"https://api.openai.com.example/v1":                       "",
		"https://api.anthropic.com.example":                       "",
		"https://models.example/api.openai.com/v1":                "",
		"https://myapi.openai.com/v1":                             "",
		"https://api.openai.com:8443/v1":                          "",
		"https://api.opena\u0130.com/v1":                          "",
		"https://[::1%25.api.openai.com]/v1":                      "",
	} {
		for provider, want := range own {
			e := Endpoint{Model: provider + "/m", BaseURL: address}
			_, keys, err := askOnce(t, e, usualKeys)
			if provider != owner {
				want = ""
				wantFault(t, err, llm.KindFatal, "give --key-variable VARIABLE")
			}
			expect.Equal(t, "the key of "+e.Model+" at "+address, keys, want)

			e.KeyVariable = "NAMED"
			_, keys, err = askOnce(t, e, usualKeys)
			expect.True(t, strings.HasSuffix(keys, " secret-named") && strings.Count(keys, "secret") == 1, "%+v sent %q", e, keys)
			wantFault(t, err, llm.KindFatal, "set NAMED to a key")
		}
	}
	for provider, want := range own {
		_, keys, _ := askOnce(t, Endpoint{Model: provider + "/m"}, usualKeys)
		expect.Equal(t, "the key of "+provider, keys, want)
	}
}

func TestANamedKeyThatIsNotSetHasNoStandIn(t *testing.T) {
	for _, address := range []string{"", "https://api.openai.com/v1", "https://models.example/v1"} {
		_, keys, err := askOnce(t, Endpoint{Model: "openai/m", BaseURL: address, KeyVariable: "UNSET"}, usualKeys)
		expect.Equal(t, "the key at "+address, keys, "")
		wantFault(t, err, llm.KindFatal, "set UNSET")
	}
}

func TestAProviderIsNeverReachedByPlainHTTP(t *testing.T) {
	for _, e := range []Endpoint{
		{Model: "openai/m", BaseURL: "http://api.openai.com/v1"},
		{Model: "openai/m", BaseURL: "http://api.openai.com:443/v1", KeyVariable: "NAMED"},
		{Model: "openai/m", BaseURL: "http://api.anthropic.com/v1", KeyVariable: "ANTHROPIC_API_KEY"},
	} {
		address, _, err := askOnce(t, e, usualKeys)
		expect.Equal(t, "the request", address, "")
		wantFault(t, err, llm.KindFatal, "write https://")
	}
}

// The makers' clients read these variables: client.go in anthropics/anthropic-sdk-go and in openai/openai-go,
// and base_url.go in googleapis/go-genai. Those that end in API_BASE are of litellm/main.py in BerriAI/litellm.
func TestAnAddressInTheEnvironmentStopsARunThatNamesNone(t *testing.T) {
	for variable, provider := range map[string]string{
		"OPENAI_BASE_URL": "openai", "OPENAI_API_BASE": "openai", "ANTHROPIC_BASE_URL": "anthropic",
		"ANTHROPIC_API_BASE": "anthropic", "GOOGLE_GEMINI_BASE_URL": "gemini", "GEMINI_API_BASE": "gemini",
	} {
		check := func(e Endpoint, value string) error {
			return e.CheckEnvironment(func(name string) string { return map[string]string{variable: value}[name] })
		}
		p, _ := findProvider(provider)
		e := Endpoint{Model: provider + "/m", Prefix: "--guard-"}
		for _, value := range []string{"https://me:hidden@proxy.example", "proxy.example:4000", "%", "https://eu.api.openai.com/v1"} {
			message := fmt.Sprint(check(e, value))
			expect.Contains(t, message, `--guard-base-url "$`+variable+`"`, "--guard-key-variable", "--guard-base-url "+p.baseURL)
			expect.Lacks(t, message, "hidden")
		}
		for _, value := range []string{"", " ", p.baseURL, strings.TrimSuffix(p.baseURL, "/")} {
			expect.NoError(t, check(e, value))
		}
		expect.NoError(t, check(Endpoint{Model: e.Model, BaseURL: p.baseURL}, "https://proxy.example"))
		expect.NoError(t, check(Endpoint{Model: map[bool]string{true: "gemini/m", false: "openai/m"}[provider == "openai"]}, "x"))
	}
}

// As in anthropics/anthropic-sdk-go: client.go takes the token if there is no key,
// and option/requestoption.go sends it as a bearer token.
func TestAnthropicsAuthTokenIsABearerToken(t *testing.T) {
	const sent = "Authorization: Bearer secret-token"
	token := map[string]string{"ANTHROPIC_AUTH_TOKEN": "secret-token"}
	for e, want := range map[Endpoint]string{
		{Model: "anthropic/m"}: sent,
		{Model: "anthropic/m", BaseURL: "https://proxy.example", KeyVariable: "ANTHROPIC_AUTH_TOKEN"}: sent,
		{Model: "anthropic/m", BaseURL: "https://proxy.example"}:                                      "",
	} {
		_, keys, _ := askOnce(t, e, token)
		expect.Equal(t, fmt.Sprint("the key of ", e), keys, want)
	}
}

// The query, the path and the two headers are those of azure/azure.go in openai/openai-go.
func TestAzureGetsItsVersionAndItsHeader(t *testing.T) {
	const deployment, version = "https://team.azure.example/openai/deployments/m", "?api-version=2025-04-01-preview"
	headers := map[string]string{"NAMED": "Api-Key: secret-named", "ENTRA": "Authorization: Bearer eyJa.secret.c"}
	for variable, want := range headers {
		e := Endpoint{Model: "openai/m", BaseURL: deployment + version, KeyVariable: variable}
		address, keys, _ := askOnce(t, e, usualKeys)
		expect.Equal(t, "the request", []string{address, keys}, []string{deployment + "/chat/completions" + version, want})
	}
	expect.Equal(t, "what is stored", PublicURL(deployment+version), deployment+version)
}

func TestASecretInAURLIsNeitherSentNorShown(t *testing.T) {
	for _, address := range []string{
		"https://models.example/v1?key=hidden", "https://models.example/v1?api-version=2024-10-21&api-key=hidden",
		"https://models.example/v1?api-version=hidden", "https://models.example/v1#hidden", "me:hidden@models.example",
		"https://api.openai.com:hidden@models.example",
	} {
		sent, _, err := askOnce(t, Endpoint{Model: "openai/m", BaseURL: address}, usualKeys)
		wantFault(t, err, llm.KindFatal, "the base URL")
		expect.Lacks(t, fmt.Sprint(sent, err, PublicURL(address)), "hidden")
	}
}
