package secret

import "bytes"

// swapWide is swap for a file in UTF-16.
func swapWide(name string, content []byte, low int) (swapped []byte, finds []Find) {
	narrow := narrowed(content, low)
	decoyed, finds := swap(name, narrow)
	swapped = bytes.Clone(content)
	for i, c := range decoyed {
		if c != narrow[i] {
			swapped[2*i+low], swapped[2*i+1-low] = c, 0
		}
	}
	return swapped, finds
}

// swapMixed is swap for a file of which parts may be in UTF-16, as when both PowerShell and another shell have appended to it.
func swapMixed(name string, content []byte) (swapped []byte, finds []Find) {
	runs := wideRuns(content)
	if len(runs) == 0 {
		return swap(name, content)
	}
	// each visits the bytes, without the zeros of the runs.
	each := func(visit func(at int)) {
		at := 0
		for _, run := range append(runs, span{start: len(content), end: len(content)}) {
			for ; at < run.start; at++ {
				visit(at)
			}
			for ; at < run.end; at += 2 {
				visit(at)
			}
		}
	}
	var narrow []byte
	each(func(at int) { narrow = append(narrow, content[at]) })
	decoyed, finds := swap(name, narrow)
	swapped = bytes.Clone(content)
	each(func(at int) { swapped[at], decoyed = decoyed[0], decoyed[1:] })
	return swapped, finds
}

// wideRuns finds the stretches of text in which each character is followed by a zero. In a text file even a line's end
// counts, since a zero that is left makes the file pass for binary, where fewer rules apply.
func wideRuns(content []byte) (runs []span) {
	if bytes.IndexByte(content, 0) < 0 {
		return nil
	}
	shortest, last := 2*2, byte(0xff)
	if isBinary := bytes.Contains(content, []byte{0, 0}); isBinary {
		shortest, last = 2*8, '~'
	}
	isText := func(c byte) bool { return ' ' <= c && c <= last || c == '\t' || c == '\r' || c == '\n' }
	for at := 0; at < len(content); at++ {
		start := at
		for at+1 < len(content) && content[at+1] == 0 && isText(content[at]) {
			at += 2
		}
		if at-start >= shortest {
			runs = append(runs, span{start: start, end: at})
		}
	}
	return runs
}

// lowByte reports whether content is UTF-16, and which byte of a pair holds an ASCII character.
func lowByte(content []byte) (low int, wide bool) {
	for low, mark := range []string{"\xff\xfe", "\xfe\xff"} {
		head := content[:min(len(content), 16)&^1]
		ascii := len(head) > 0 && !bytes.ContainsFunc(narrowed(head, low), func(r rune) bool { return r == 0 || r > '~' })
		if ascii || bytes.HasPrefix(content, []byte(mark)) {
			return low, true
		}
	}
	return 0, false
}

// narrowed has one byte for each unit of UTF-16, so that places carry over. What is not ASCII becomes 0x80.
func narrowed(content []byte, low int) []byte {
	narrow := make([]byte, len(content)/2)
	for i := range narrow {
		narrow[i] = min(content[2*i+low], 0x80)
		if content[2*i+1-low] != 0 {
			narrow[i] = 0x80
		}
	}
	return narrow
}
