package dataexport

import (
	"archive/zip"
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/bridge"
)

// This file finds the files of an export that hold conversations, and reads them one conversation at a time.

// partName matches such a file, or an archive of them, also as a browser names a second download.
var partName = pattern.Lazy(`(?i)^conversations(?:[-_ ]\(?\d+\)?)*\.(json|zip)$`)

// errStop ends a walk that has what it wanted.
var errStop = errors.New("stop")

// eachPart calls fn with the text of each file of conversations, in the order of their names. The name
// is "" for the file that the user gave.
func eachPart(s *bridge.Source, fn func(name string, r io.Reader) error) error {
	switch {
	case s.IsDir():
		return eachPartOfFolder(s, fn)
	case s.IsZip():
		return eachPartOfZip(s, fn)
	}
	r, err := s.Reader()
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	return fn("", r)
}

func eachPartOfFolder(dir *bridge.Source, fn func(name string, r io.Reader) error) error {
	for _, child := range dir.Children() {
		if child.IsDir() || !partName().MatchString(child.Name()) {
			continue
		}
		err := eachPart(child, func(name string, r io.Reader) error { return fn(path.Join(child.Name(), name), r) })
		if err != nil {
			return err
		}
	}
	return nil
}

func eachPartOfZip(s *bridge.Source, fn func(name string, r io.Reader) error) error {
	if s.Path == "" {
		return ledger.Invalidf("a zip cannot come through a pipe; name its file")
	}
	archive, err := zip.OpenReader(s.Path)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked, so no name does harm
		return s.Invalidf("the zip is damaged or was not downloaded whole (%v); download it again", err)
	}
	defer func() { _ = archive.Close() }()
	files := slices.DeleteFunc(slices.Clone(archive.File), func(f *zip.File) bool {
		m := partName().FindStringSubmatch(path.Base(strings.ReplaceAll(f.Name, `\`, "/")))
		return m == nil || !strings.EqualFold(m[1], "json")
	})
	slices.SortFunc(files, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	for _, f := range files {
		r, err := f.Open()
		if err != nil {
			return s.Invalidf("%s in the zip cannot be read (%v); unpack the zip, and name the folder", f.Name, err)
		}
		err = fn(f.Name, text.Decoded(r))
		_ = r.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

// firstHead returns the start of the first file that has a conversation, or "".
func firstHead(s *bridge.Source) (head string) {
	if !s.IsDir() && !s.IsZip() {
		return s.Head()
	}
	_ = eachPart(s, func(_ string, r io.Reader) error { // reading it reports what is wrong
		data, _ := io.ReadAll(io.LimitReader(r, 2*ledger.MaxBody))
		head = string(data)
		if !strings.Contains(head, "{") {
			return nil
		}
		return errStop
	})
	return head
}

var (
	wrapper = pattern.Lazy(`(?i)^\s*\{\s*"conversations"\s*:`)
	someID  = pattern.Lazy(`(?i)"(?:id|uuid|conversation_id)"\s*:`)
)

// cutWrapper returns the list within {"conversations": …}, which some exports have around it.
func cutWrapper(head string) (list string, wrapped bool) {
	at := wrapper().FindStringIndex(head)
	if at == nil {
		return head, false
	}
	return head[at[1]:], true
}

func hasID(head string) bool { return someID().MatchString(head) }

// eachConversation calls fn with the JSON of each conversation, which is valid only during the call.
// alone says that the file is that one conversation, and no list.
func eachConversation(ctx context.Context, s *bridge.Source, fn func(data jsontext.Value, alone bool)) error {
	parts := 0
	err := eachPart(s, func(name string, r io.Reader) error {
		parts++
		err := readPart(ctx, r, fn)
		if err == nil || ctx.Err() != nil {
			return err
		}
		return damaged(name, err)
	})
	if err == nil && parts == 0 {
		return ledger.Invalidf("it has no conversations.json; %s", HowToExport)
	}
	return err
}

// HowToExport says where the right file comes from.
const HowToExport = "ChatGPT and Claude.ai mail you a zip that has one, if you export your data in their settings"

func damaged(name string, err error) error {
	if name == "" {
		name = "it"
	}
	const again = "download the export again"
	if errors.Is(err, errTooLong) {
		return ledger.Invalidf("%s has a conversation of over 256 MiB, the limit for one", name)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return ledger.Invalidf("%s ends in the middle; %s", name, again)
	}
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return ledger.Invalidf("%s is not valid JSON at byte %d: %v; %s", name, e.ByteOffset, e.Err, again)
	}
	return ledger.Invalidf("%s cannot be read: %v; %s", name, err, again)
}

func readPart(ctx context.Context, r io.Reader, fn func(data jsontext.Value, alone bool)) error {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(buffered.Size())
	_, wrapped := cutWrapper(string(head))
	in := &bounded{r: buffered}
	// JavaScript writes half a surrogate pair where it cuts a text, which becomes U+FFFD.
	dec := jsontext.NewDecoder(in, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if wrapped {
		_, _ = dec.ReadToken() // these two were just matched
		_, _ = dec.ReadToken()
	}
	if dec.PeekKind() != '[' {
		data, err := dec.ReadValue()
		if err != nil {
			return err
		}
		fn(data, true)
		return expectEnd(dec)
	}
	_, _ = dec.ReadToken() // it was just peeked at
	for dec.PeekKind() != ']' {
		in.read = 0
		data, err := dec.ReadValue()
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		fn(data, false)
	}
	if _, err := dec.ReadToken(); err != nil || wrapped {
		return err
	}
	return expectEnd(dec)
}

// expectEnd fails if more follows, which would be lost unseen. Reading to the end also has a zip check its sum.
func expectEnd(dec *jsontext.Decoder) error {
	_, err := dec.ReadToken()
	if errors.Is(err, io.EOF) {
		return nil
	}
	return cmp.Or(err, errors.New("more JSON follows its end"))
}

var errTooLong = errors.New("too long")

// A bounded reader fails once it has given more than one conversation may take.
type bounded struct {
	r    io.Reader
	read int
}

func (b *bounded) Read(p []byte) (int, error) {
	if b.read > bridge.MaxSize {
		return 0, errTooLong
	}
	const most = 1 << 20 // so that little of the next conversation is counted with this one
	n, err := b.r.Read(p[:min(len(p), most)])
	b.read += n
	return n, err
}
