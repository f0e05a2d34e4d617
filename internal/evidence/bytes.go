package evidence

import (
	"encoding/json"
	"unicode/utf8"
)

// Bytes is data that is usually text. In JSON it is a string if it is valid
// UTF-8, and {"base64": "..."} otherwise, so it stays readable and exact.
type Bytes []byte

type encodedBytes struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON implements json.Marshaler.
func (b Bytes) MarshalJSON() ([]byte, error) {
	if utf8.Valid(b) {
		return json.Marshal(string(b))
	}
	return json.Marshal(encodedBytes{b})
}

// UnmarshalJSON implements json.Unmarshaler.
func (b *Bytes) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '"' {
		var text string
		err := json.Unmarshal(data, &text)
		*b = Bytes(text)
		return err
	}
	var encoded encodedBytes
	err := json.Unmarshal(data, &encoded)
	*b = encoded.Base64
	return err
}
