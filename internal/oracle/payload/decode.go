package payload

import (
	"bytes"
	"encoding/binary"
	"iter"
	"strconv"

	"github.com/redhanded-project/redhanded/internal/lazy"
)

// decodings yields what the data stands for if it is base64, base32, hex, uuencoded, a dump or a list of numbers. Each
// result is mostly garbage, unless it is marked as whole: see alphabet.decode. The text that is wanted has so many bytes.
func decodings(data []byte, size int) iter.Seq2[[]byte, bool] {
	// A long text may have been compressed to less than its size.
	size = min(size, 24)
	return func(yield func([]byte, bool) bool) {
		if !base64Digits.decode(data, size, yield) || !base32Digits.decode(data, size, yield) ||
			!hexDigits.decode(bytes.ReplaceAll(data, []byte("0x"), nil), size, yield) {
			return
		}
		for _, decoded := range [][]byte{listedBytes(data, size), numeralBytes(data), uudecoded(data)} {
			if len(decoded) >= size && !yield(decoded, false) {
				return
			}
		}
		if body := dumpBody(data); len(body) > 0 && hexDigits.decode(body, size, yield) {
			hexDigits.decode(swapWords(body), size, yield)
		}
	}
}

// dumpLine is a line of xxd, od or hexdump: an offset, then groups of
// digits, which end before the column of characters.
var dumpLine = lazy.Regexp(`[0-9a-fA-F]{6}:((?: [0-9a-fA-F]{2,})+)|(?:^|[0-9a-fA-F]{6})((?: {1,2}[0-9a-fA-F]{2,})+)`)

func dumpBody(data []byte) []byte {
	// The first line may follow other data, so each is read from its end.
	const width = 120
	var body []byte
	for line := range bytes.Lines(data) {
		line = line[max(len(line)-width, 0):]
		if !hasOffset(line) {
			continue
		}
		if m := dumpLine().FindSubmatch(line); m != nil {
			body = append(append(body, m[1]...), m[2]...)
		}
	}
	return body
}

// hasOffset spares most lines the expression. A dump's line has an offset before a group, or starts with a group.
func hasOffset(line []byte) bool {
	const least = 6
	for w := hexDigits.nextWord(line, 0); w.end < len(line); w = hexDigits.nextWord(line, w.end) {
		ends := line[w.end] == ' ' || line[w.end] == ':' || line[w.end] == '\n'
		if ends && w.size() >= 2 && w.start <= 2 && line[0] == ' ' {
			return true
		}
		if ends && w.size() >= least {
			if group := hexDigits.nextWord(line, w.end); group.size() >= 2 && group.start <= w.end+2 {
				return true
			}
		}
	}
	return false
}

// swapWords turns each group of two bytes round, since od -x and hexdump show them in reverse.
func swapWords(body []byte) []byte {
	body = bytes.Clone(body)
	for w := hexDigits.nextWord(body, 0); w.size() > 0; w = hexDigits.nextWord(body, w.end) {
		if group := body[w.start:w.end]; len(group) == 4 {
			group[0], group[1], group[2], group[3] = group[2], group[3], group[0], group[1]
		}
	}
	return body
}

// listedBytes reads the lists of at least so many decimal bytes, which is how JavaScript puts a buffer into JSON.
func listedBytes(data []byte, least int) []byte {
	var out []byte
	kept, number := 0, -1
	for i := 0; i <= len(data); i++ {
		b := byte(0)
		if i < len(data) {
			b = data[i]
		}
		if b >= '0' && b <= '9' {
			number = min(max(number, 0)*10+int(b-'0'), 256)
			continue
		}
		if number >= 0 && number < 256 {
			out = append(out, byte(number))
		}
		number = -1
		if b != ',' && b != ' ' && b != '\n' {
			if len(out)-kept >= least {
				kept = len(out)
			}
			out = out[:kept]
		}
	}
	return out
}

var decimalDigits = newAlphabet(0, 0, "0123456789")

// numeralBytes reads the numerals whose width tells their base: the octal bytes and little-endian words of od, and
// bytes in binary.
// The offsets of a dump have another width, or end in a colon.
func numeralBytes(data []byte) (out []byte) {
	for w := decimalDigits.nextWord(data, 0); w.size() > 0; w = decimalDigits.nextWord(data, w.end) {
		base, bits := 8, 8
		switch w.size() {
		case 3:
		case 6:
			bits = 16
		case 8:
			base = 2
		default:
			continue
		}
		value, err := strconv.ParseUint(string(data[w.start:w.end]), base, bits)
		if err == nil && (w.end == len(data) || data[w.end] != ':') {
			out = binary.LittleEndian.AppendUint16(out, uint16(value))[:len(out)+bits/8]
		}
	}
	return out
}
