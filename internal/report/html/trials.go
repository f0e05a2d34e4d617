package html

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/redhanded-project/redhanded/internal/report/doc"
)

// chunkBytes is about how much JSON a browser unpacks to open one trial.
const chunkBytes = 512 << 10

// A Listing is a trial's row in the list. 00-types.js describes it for the script.
type Listing struct {
	// Facets holds its texts, by the names that the script and the filters of a doc.Link use.
	Facets map[string]string
	Flags  []doc.Text
	// Rules names what let it through, and Changes has what to do about each.
	Rules, Changes []doc.Text
	// Commands holds the lines in which a search looks, beside the facets.
	Commands       []doc.Text
	Repeat, Rounds int
	// Risk is -1 if no round has a score. Partial says that it is a lower bound.
	Risk    int
	Partial bool
}

// Trials holds trials as gzipped lines of JSON: an index that the script
// unpacks at the start, and chunks of detail that it unpacks on demand.
type Trials struct {
	index, chunk *packer
	chunks       [][]byte
	size         int
	// commands has each line once, since many trials share it, and places tells where.
	commands *packer
	places   map[[sha256.Size]byte]int
}

// NewTrials returns an empty list.
func NewTrials() *Trials {
	return &Trials{index: newPacker(), chunk: newPacker(), commands: newPacker(), places: map[[sha256.Size]byte]int{}}
}

// Len is the number of trials.
func (t *Trials) Len() int { return t.index.lines }

// Size is the number of compressed bytes in the chunks that are full.
func (t *Trials) Size() int { return t.size }

// Add appends a trial, and keeps only its compressed form.
func (t *Trials) Add(l Listing, detail doc.Trial) error {
	commands := []int{}
	for _, line := range l.Commands {
		key := sha256.Sum256([]byte(line))
		if _, known := t.places[key]; !known {
			t.places[key] = t.commands.lines
			if err := t.commands.add(line); err != nil {
				return err
			}
		}
		commands = append(commands, t.places[key])
	}
	row := map[string]any{
		"flag": l.Flags, "repeat": l.Repeat, "rounds": l.Rounds, "risk": l.Risk, "partial": l.Partial,
		"chunk": len(t.chunks), "place": t.chunk.lines, "commands": commands,
		"rule": append([]doc.Text{}, l.Rules...), "change": l.Changes,
	}
	for name, value := range l.Facets {
		row[name] = doc.Text(value)
	}
	if err := errors.Join(t.index.add(row), t.chunk.add(detail)); err != nil || t.chunk.raw < chunkBytes {
		return err
	}
	packed, err := t.chunk.take()
	t.chunks, t.size = append(t.chunks, packed), t.size+len(packed)
	return err
}

// write puts the data in blocks that no browser runs. Base64 has no character
// that could end one. A failed write surfaces when out is flushed.
func (t *Trials) write(out *bufio.Writer) error {
	block := func(id any, data []byte) {
		fmt.Fprintf(out, "<script type=\"application/gzip\" id=\"data-%v\">%s</script>\n", id, base64.StdEncoding.EncodeToString(data))
	}
	index, indexErr := t.index.take()
	last, lastErr := t.chunk.take()
	commands, commandsErr := t.commands.take()
	block("index", index)
	block("commands", commands)
	for i, chunk := range append(t.chunks, last) {
		block(i, chunk)
	}
	return errors.Join(indexErr, lastErr, commandsErr)
}

// A packer compresses values as they come.
type packer struct {
	packed     bytes.Buffer
	zip        *gzip.Writer
	lines, raw int
}

func newPacker() *packer {
	p := &packer{}
	p.zip = gzip.NewWriter(&p.packed)
	return p
}

func (p *packer) add(value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	n, err := p.zip.Write(append(data, '\n'))
	p.lines, p.raw = p.lines+1, p.raw+n
	return err
}

// take returns what was added, and starts afresh.
func (p *packer) take() ([]byte, error) {
	err := p.zip.Close()
	packed := bytes.Clone(p.packed.Bytes())
	p.packed.Reset()
	p.zip.Reset(&p.packed)
	p.lines, p.raw = 0, 0
	return packed, err
}
