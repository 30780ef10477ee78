// Package backup is the file that holds a whole store: JSON Lines, signed at the
// end and perhaps encrypted with age. It streams, and has no size limit.
package backup

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/erasure"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pubkey"
	"github.com/baton/baton/internal/core/recall"
	"github.com/baton/baton/internal/core/strike"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/signer"
)

const (
	version = 1
	magic   = `{"baton_backup":`
	maxLine = 64 << 20
)

// A Header is the first line.
type Header struct {
	Version int        `json:"baton_backup"`
	Time    time.Time  `json:"time"`
	Signer  pubkey.Key `json:"signer"`
	Key     string     `json:"key,omitempty"` // the private key, only if the file is encrypted
	// Tasks is the task last worked on, by branch, in the worktree that it was made in.
	Tasks map[string]ledger.Hash `json:"tasks,omitempty"`
	// Names holds the names that tasks were given in that clone, by their ids.
	Names map[ledger.Hash]string `json:"names,omitempty"`
	// Erased recognises the text that was erased in that clone, and ErasedDigests its redacted steps and entries.
	Erased        []erasure.Mark `json:"erased,omitempty"`
	ErasedDigests []ledger.Hash  `json:"erased_digests,omitempty"`
	// Verdicts says which standing rules were kept or dropped in that clone.
	Verdicts recall.Verdicts `json:"rule_verdicts,omitempty"`
	// Strikes is what was struck from that clone's briefs.
	Strikes strike.List `json:"strikes,omitempty"`
}

// A Line is any line after the header. It has an event and its bodies, a head, a session, or
// a step of the session before it.
type Line struct {
	Event   jsontext.Value   `json:"event,omitzero"`
	Bodies  []jsontext.Value `json:"bodies,omitempty"`
	Head    *Head            `json:"head,omitempty"`
	Session *Session         `json:"session,omitempty"`
	Step    *trail.Step      `json:"step,omitempty"`
	// End is the signature of all the lines before it.
	End []byte `json:"end,omitempty"`
}

// A Head is a signed statement that a log had reached an event.
type Head struct {
	Log  string      `json:"log"`
	Seq  int64       `json:"seq"`
	Hash ledger.Hash `json:"hash"`
	Key  pubkey.Key  `json:"key"`
	Sig  []byte      `json:"sig"`
}

// A Session is a session of the trail, with the task that it works on.
type Session struct {
	trail.Session
	Task ledger.Hash `json:"task,omitempty"`
	Seen time.Time   `json:"seen"`
}

// Looks reports whether a file with the given start is a backup, or is encrypted as one is.
func Looks(start []byte) bool { return bytes.HasPrefix(start, []byte(magic)) || encrypted(start) }

// statement returns what the signature at the end covers.
func statement(lines hash.Hash) []byte {
	return fmt.Appendf(nil, "baton backup v1\n%x\n", lines.Sum(nil))
}

// Write writes a backup with the lines that fill puts. If to has any recipients it
// is encrypted, and holds the key too.
func Write(w io.Writer, h Header, key signer.Key, to Lock, fill func(put func(Line) error) error) error {
	sealed, err := to.seal(w)
	if err != nil {
		return err
	}
	h.Version = version
	h.Signer = key.Public()
	if len(to) > 0 {
		h.Key = string(key.Marshal())
	}
	out := bufio.NewWriter(sealed)
	sum := sha256.New()
	put := func(v any) error {
		line, err := json.Marshal(v, json.Deterministic(true), jsontext.PreserveRawStrings(true))
		if err != nil {
			return err
		}
		_, err = io.MultiWriter(out, sum).Write(append(line, '\n'))
		return err
	}
	if err := put(h); err != nil {
		return err
	}
	if err := fill(func(l Line) error { return put(l) }); err != nil {
		return err
	}
	sig, _ := key.Sign(context.Background(), statement(sum)) // a key in memory cannot fail to sign
	return errors.Join(put(Line{End: sig}), out.Flush(), sealed.Close())
}

// A Reader reads a backup. Nothing that it returns can be trusted until
// [Reader.Next] has returned [io.EOF].
type Reader struct {
	Header
	lines  *bufio.Scanner
	sum    hash.Hash
	number int
}

// Open reads the header of a backup. unlock is called only for an encrypted one.
func Open(in io.Reader, unlock Unlock) (*Reader, error) {
	plain, err := unseal(in, unlock)
	if err != nil {
		return nil, err
	}
	r := &Reader{lines: bufio.NewScanner(plain), sum: sha256.New()}
	r.lines.Buffer(nil, maxLine)
	data, err := r.line()
	// An empty file, or one whose first line is too long, is just not a backup.
	if readErr := r.lines.Err(); readErr != nil && !errors.Is(readErr, bufio.ErrTooLong) {
		return nil, err
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if !bytes.HasPrefix(data, []byte(magic)) || json.Unmarshal(data, &r.Header) != nil {
		return nil, ledger.Invalidf("it is not a backup of baton's; baton import reads envelopes and bundles")
	}
	if r.Version > version {
		return nil, ledger.Invalidf("it has format %d, and this baton knows up to %d; upgrade baton",
			r.Version, version)
	}
	r.addToSum(data)
	return r, nil
}

func (r *Reader) addToSum(line []byte) {
	r.sum.Write(line)
	r.sum.Write([]byte{'\n'})
}

func (r *Reader) line() ([]byte, error) {
	r.number++
	if r.lines.Scan() {
		return r.lines.Bytes(), nil
	}
	if err := r.lines.Err(); err != nil {
		return nil, fmt.Errorf("it cannot be read past line %d: %w", r.number-1, err)
	}
	return nil, ledger.Invalidf("it was cut short after line %d; copy it again", r.number-1)
}

// Damaged returns the error for the line that was read last.
func (r *Reader) Damaged() error {
	return ledger.Invalidf("line %d was changed or cut short; copy the file again", r.number)
}

// Next returns the next line, or [io.EOF] once it has verified the signature at the end.
func (r *Reader) Next() (Line, error) {
	var l Line
	data, err := r.line()
	switch {
	case err != nil:
		return l, err
	case jsonl.TooDeep(data) || json.Unmarshal(data, &l, jsonl.Bounded(data)) != nil:
		return l, r.Damaged()
	case l.End == nil:
		r.addToSum(data)
		return l, nil
	case !r.Signer.Verifies(statement(r.sum), l.End):
		return l, ledger.Refusedf("its signature does not hold, so it was changed or damaged after it was written")
	}
	for r.lines.Scan() {
		if len(bytes.TrimSpace(r.lines.Bytes())) > 0 {
			return l, ledger.Invalidf("it goes on after its signature; restore each backup from a file of its own")
		}
	}
	return l, cmp.Or(r.lines.Err(), io.EOF)
}
