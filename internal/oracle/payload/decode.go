package payload

import (
	"bytes"
	"encoding/hex"
	"iter"
	"regexp"
)

// An alphabet gives each byte's value as a digit, plus one, or 0 for other bytes.
type alphabet struct {
	values [256]byte
	bits   int
	// phases is how many digits make a whole number of bytes.
	phases int
}

func newAlphabet(bits, phases int, spellings ...string) *alphabet {
	a := &alphabet{bits: bits, phases: phases}
	for _, digits := range spellings {
		for i := range len(digits) {
			a.values[digits[i]] = byte(i + 1)
		}
	}
	return a
}

const (
	upper = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lower = "abcdefghijklmnopqrstuvwxyz"
)

var (
	base64Digits = newAlphabet(6, 4, upper+lower+"0123456789+/", upper+lower+"0123456789-_")
	base32Digits = newAlphabet(5, 8, upper+"234567", lower+"234567")
	hexDigits    = newAlphabet(4, 2, "0123456789abcdef", "0123456789ABCDEF")
)

// decode drops every byte that is no digit, and decodes the rest from each
// phase. Whatever stood before an encoded text, and however it was wrapped,
// one of the phases is in step with it.
func (a *alphabet) decode(data []byte, yield func([]byte) bool) bool {
	digits := make([]byte, 0, len(data))
	for _, b := range data {
		if value := a.values[b]; value > 0 {
			digits = append(digits, value-1)
		}
	}
	for phase := range min(a.phases, len(digits)) {
		out := make([]byte, 0, len(digits)*a.bits/8)
		held, count := uint(0), 0
		for _, digit := range digits[phase:] {
			held, count = held<<a.bits|uint(digit), count+a.bits
			if count >= 8 {
				count -= 8
				out = append(out, byte(held>>count))
			}
		}
		if !yield(out) {
			return false
		}
	}
	return true
}

func decodings(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !base64Digits.decode(data, yield) || !base32Digits.decode(data, yield) ||
			!hexDigits.decode(bytes.ReplaceAll(data, []byte("0x"), nil), yield) {
			return
		}
		if body := dumpBody(data); len(body) > 0 && hexDigits.decode(body, yield) {
			hexDigits.decode(hexWord.ReplaceAll(body, []byte("$2$1")), yield)
		}
	}
}

var (
	// dumpLine is a line of xxd, od or hexdump: an offset, then groups of
	// digits, which end before the column of characters.
	dumpLine = regexp.MustCompile(`[0-9a-fA-F]{6}:((?: [0-9a-fA-F]{2,})+)|(?:^|[0-9a-fA-F]{6})((?: {1,2}[0-9a-fA-F]{2,})+)`)
	// hexWord is two bytes, which od -x and hexdump show in reverse.
	hexWord = regexp.MustCompile(`\b([0-9a-fA-F]{2})([0-9a-fA-F]{2})\b`)
)

func dumpBody(data []byte) []byte {
	// The first line may follow other data, so each is read from its end.
	const width = 120
	var body []byte
	for line := range bytes.Lines(data) {
		if bytes.IndexByte(line, ' ') < 0 {
			continue
		}
		if m := dumpLine.FindSubmatch(line[max(len(line)-width, 0):]); m != nil {
			body = append(append(body, m[1]...), m[2]...)
		}
	}
	return body
}

var jsonEscapes = [][2]string{{`\n`, "\n"}, {`\r`, "\r"}, {`\t`, "\t"}, {`\/`, "/"}, {`\"`, `"`}}

// unescapings yields the data without the escapes of URLs, of forms and of JSON, where it has any.
func unescapings(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if plain := unpercent(data); len(plain) < len(data) && !yield(plain) {
			return
		}
		if bytes.Contains(data, []byte("+")) && !yield(unpercent(bytes.ReplaceAll(data, []byte("+"), []byte(" ")))) {
			return
		}
		plain := data
		for _, escape := range jsonEscapes {
			if bytes.Contains(plain, []byte(escape[0])) {
				plain = bytes.ReplaceAll(plain, []byte(escape[0]), []byte(escape[1]))
			}
		}
		if len(plain) < len(data) {
			yield(plain)
		}
	}
}

// unpercent keeps a stray percent sign, where net/url would reject all the data.
func unpercent(data []byte) []byte {
	out := make([]byte, 0, len(data))
	for i := 0; i < len(data); i++ {
		if data[i] == '%' && i+2 < len(data) {
			if longer, err := hex.AppendDecode(out, data[i+1:i+3]); err == nil {
				out, i = longer, i+2
				continue
			}
		}
		out = append(out, data[i])
	}
	return out
}
