package evidence

import (
	"encoding/json"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
)

func TestBytesInJSON(t *testing.T) {
	for data, spellings := range map[string][]string{ // The first spelling is the one that is written.
		"a\x00<\n\"é":  {`"a\u0000\u003c\n\"é"`, `"a\u0000<\u000a\"\u00e9"`},
		"/😀":           {`"/😀"`, `"\/\ud83d\ude00"`},
		"\n\n":         {`"\n\n"`},
		"\x00\x00\x01": {`{"base64":"AAAB"}`, `"\u0000\u0000\u0001"`, `{ "base64": "AAAB" }`, `{"base64":"AAAB","more":"x"}`},
		"\xff\xff\xff": {`{"base64":"////"}`, `{"base64":"\/\/\/\/"}`},
	} {
		expect.Equal(t, "written", string(expect.Must(json.Marshal(Bytes(data)))), spellings[0])
		for _, spelling := range spellings {
			var read Bytes
			expect.NoError(t, json.Unmarshal([]byte(spelling), &read))
			expect.Equal(t, spelling, string(read), data)
		}
	}
	expect.ErrorWith(t, json.Unmarshal([]byte(`{"base64":"*"}`), new(Bytes)), "illegal base64")
}
