package evidence

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strconv"
	"unicode/utf8"
)

// Bytes is data that is usually text. In JSON it is a string if it is text,
// and {"base64": "..."} otherwise, so it stays readable and exact.
type Bytes []byte

type encodedBytes struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON implements json.Marshaler.
func (b Bytes) MarshalJSON() ([]byte, error) {
	if b.isText() {
		return json.Marshal(string(b))
	}
	return json.Marshal(encodedBytes{b})
}

// isText is false for data that is mostly control characters, such as a disk's zeros. A string would take six bytes for each.
func (b Bytes) isText() bool {
	controls := 0
	for _, c := range b {
		if c < ' ' && c != '\n' && c != '\r' && c != '\t' {
			controls++
		}
	}
	return controls <= len(b)/2 && utf8.Valid(b)
}

// UnmarshalJSON implements json.Unmarshaler. The data is valid JSON by that contract, so the usual spellings
// are read without the two further passes in which json.Unmarshal would check it again.
func (b *Bytes) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '"' {
		text, err := strconv.Unquote(string(data))
		if err != nil { // Go lacks JSON's escapes for "/" and for surrogates.
			err = json.Unmarshal(data, &text)
		}
		*b = Bytes(text)
		return err
	}
	if digits, ok := bytes.CutPrefix(data, []byte(`{"base64":"`)); ok {
		decoded, err := base64.StdEncoding.AppendDecode(nil, bytes.TrimSuffix(digits, []byte(`"}`)))
		if err == nil {
			*b = decoded
			return nil
		}
	}
	var encoded encodedBytes
	err := json.Unmarshal(data, &encoded)
	*b = encoded.Base64
	return err
}
