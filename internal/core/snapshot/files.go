package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pubkey"
)

const (
	formatFile = "format"
	headsFile  = "heads.jsonl"
	family     = "baton log "
	format     = family + "1\n"

	// perFile is how many sequence numbers a file of events covers. A full one
	// changes only by a fork or a redaction, so it is sent once.
	perFile = 64
)

// ErrNewer says that a snapshot is of a later format. It must be left as it is.
var ErrNewer = errors.New("it has a newer format")

// Files are a snapshot's contents, by name.
type Files map[string][]byte

// Digest returns a hash of all names and contents.
func (f Files) Digest() ledger.Hash {
	var list []byte
	for _, name := range slices.Sorted(maps.Keys(f)) {
		list = fmt.Appendf(list, "%q %s\n", name, ledger.Sum(f[name]))
	}
	return ledger.Sum(list)
}

type headLine struct {
	Hash ledger.Hash `json:"hash"`
	Key  pubkey.Key  `json:"key"`
	Seq  int64       `json:"seq"`
	Sig  []byte      `json:"sig"`
}

// Files returns the snapshot of l.
func (l Log) Files() Files {
	l = l.normalized()
	files := Files{formatFile: []byte(format)}
	for _, line := range l.Lines {
		// An encoder could reformat the bytes that were hashed, so the line is put together directly.
		name := fmt.Sprintf("events-%06d.jsonl", (line.Seq-1)/perFile)
		bodies := bytes.Join(line.Bodies, []byte(","))
		files[name] = fmt.Appendf(files[name], `{"bodies":[%s],"event":%s}`+"\n", bodies, line.Data)
	}
	for _, h := range l.Heads {
		data, _ := json.Marshal(headLine{h.Hash, h.Key, h.Seq, h.Sig}) // a verified head is plain data
		files[headsFile] = fmt.Appendf(files[headsFile], "%s\n", data)
	}
	return files
}

// Parse returns the log with the given id that files hold, if it passes [Log.Verify].
func Parse(id string, files Files) (Log, error) {
	switch said := string(files[formatFile]); {
	case !strings.HasPrefix(said, family):
		return Log{}, errors.New("it is no log of baton's")
	case said != format:
		return Log{}, ErrNewer
	}
	l := Log{ID: id}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		parseLine := l.parseEvent
		if name == headsFile {
			parseLine = l.parseHead
		} else if !strings.HasPrefix(name, "events-") {
			continue
		}
		n := 0
		for line := range bytes.Lines(files[name]) {
			n++
			if err := parseLine(line); err != nil { // err may quote the line, so it is left out
				return Log{}, fmt.Errorf("line %d of %q is damaged", n, name)
			}
		}
	}
	return l, l.Verify()
}

func (l *Log) parseEvent(data []byte) error {
	var raw struct {
		Bodies []jsontext.Value `json:"bodies"`
		Event  jsontext.Value   `json:"event"`
	}
	if err := json.Unmarshal(data, &raw); err != nil {
		return err
	}
	e, err := ledger.ParseEvent(raw.Event)
	if err != nil {
		return err
	}
	line := Line{Event: e}
	for _, body := range raw.Bodies {
		line.Bodies = append(line.Bodies, body)
	}
	l.Lines = append(l.Lines, line)
	return nil
}

func (l *Log) parseHead(data []byte) error {
	var h headLine
	if err := json.Unmarshal(data, &h); err != nil {
		return err
	}
	head := ledger.Head{Log: l.ID, Seq: h.Seq, Hash: h.Hash}
	l.Heads = append(l.Heads, ledger.SignedHead{Head: head, Key: h.Key, Sig: h.Sig})
	return nil
}
