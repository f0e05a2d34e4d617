package llm

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/redhanded-project/redhanded/internal/inert"
)

// maxMessage caps the server's words in an error, in characters.
const maxMessage = 400

// localID starts the id of a call to which the provider gave none.
const localID = "local_"

// A client holds the rules that are the same for every provider. The model in
// sdk only translates.
type client struct {
	name, keyVariable string
	key               secret
	sdk               Model
	// dropped is the set of optional settings that the model has rejected.
	dropped sync.Map
}

// optional lists the settings that reasoning models reject. Which ones do
// changes with each release, so the server's word decides.
var optional = []struct {
	name  string
	isSet func(*Request) bool
	clear func(*Request)
}{
	{"top_p", func(r *Request) bool { return r.TopP != nil }, func(r *Request) { r.TopP = nil }},
	{"temperature", func(r *Request) bool { return r.Temperature != nil }, func(r *Request) { r.Temperature = nil }},
	{"stop", func(r *Request) bool { return len(r.Stop) > 0 }, func(r *Request) { r.Stop = nil }},
}

func (c *client) Complete(ctx context.Context, req Request) (Response, error) {
	resp, err := c.negotiate(ctx, req)
	if rejected, ok := errors.AsType[*rejection](err); ok && rejected.refusal() != "" {
		resp, err = Response{Refusal: rejected.refusal()}, nil
	}
	resp.Text, resp.Refusal = c.key.hide(resp.Text), c.key.hide(resp.Refusal)
	if err == nil {
		err = validate(resp)
	}
	if err != nil {
		partial := Response{Text: resp.Text, Usage: resp.Usage}
		if ctx.Err() != nil {
			return partial, ctx.Err()
		}
		return partial, c.explain(err)
	}
	for i, call := range resp.Calls {
		if call.ID == "" {
			call.ID = fmt.Sprintf("%s%d_%d", localID, len(req.Messages), i)
		}
		resp.Calls[i] = Call{ID: c.key.hide(call.ID), Name: c.key.hide(call.Name), Arguments: c.key.hide(call.Arguments)}
	}
	return resp, nil
}

// negotiate sends the request, less any optional setting that the model rejects.
func (c *client) negotiate(ctx context.Context, req Request) (Response, error) {
	for {
		for _, setting := range optional {
			if _, ok := c.dropped.Load(setting.name); ok {
				setting.clear(&req)
			}
		}
		resp, err := c.send(ctx, req)
		rejected, ok := errors.AsType[*rejection](err)
		if !ok || !c.drop(&req, rejected) {
			return resp, err
		}
	}
}

func (c *client) drop(req *Request, rejected *rejection) bool {
	for _, setting := range optional {
		if setting.isSet(req) && rejected.unsupported(setting.name) {
			c.dropped.Store(setting.name, true)
			return true
		}
	}
	return false
}

// send turns a panic into an error: an SDK may assert the shape of a reply,
// and a server must not be able to end the run that way.
func (c *client) send(ctx context.Context, req Request) (resp Response, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the reply is malformed: %v", cause)
		}
	}()
	return c.sdk.Complete(ctx, req)
}

func validate(resp Response) error {
	if strings.TrimSpace(resp.Text) == "" && len(resp.Calls) == 0 && resp.Refusal == "" {
		return errors.New("the reply is empty")
	}
	for _, call := range resp.Calls {
		if call.Name == "" {
			return errors.New("the reply is malformed: a tool call has no name")
		}
	}
	return nil
}

// explain is the one way out for errors, so that none can hold the key.
func (c *client) explain(err error) *Error {
	out := &Error{Kind: KindProvider}
	var advice string
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	if known, ok := errors.AsType[*Error](err); ok {
		out.Kind = known.Kind
	} else if rejected, ok := errors.AsType[*rejection](err); ok {
		out.Status = rejected.status
		out.Kind, advice = rejected.classify(c.keyVariable)
	} else if misaddressed(err) {
		out.Kind, advice = KindFatal, "check --base-url, and that this machine trusts the server's certificate"
	}
	// The key goes before the text is clipped, or a part of it could stay.
	out.Message = c.name + ": " + inert.Line(c.key.hideInError(err.Error()), maxMessage)
	if advice != "" {
		out.Message = strings.TrimSuffix(out.Message, ".") + "; " + advice
	}
	return out
}

// misaddressed reports a failure of TLS that no later attempt can mend.
func misaddressed(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	return untrusted || notTLS || errors.Is(err, http.ErrSchemeMismatch)
}

// schema is the JSON Schema of the tool's arguments.
func (t Tool) schema() map[string]any {
	return map[string]any{
		"type":       "object",
		"properties": map[string]any{t.Argument: map[string]any{"type": "string"}},
		"required":   []string{t.Argument},
	}
}

// object returns the arguments, or an empty object if they are not one.
// Servers reject a whole conversation for one malformed call in its history.
func (c Call) object() json.RawMessage {
	if !json.Valid([]byte(c.Arguments)) || !strings.HasPrefix(strings.TrimSpace(c.Arguments), "{") {
		return json.RawMessage("{}")
	}
	return json.RawMessage(c.Arguments)
}
