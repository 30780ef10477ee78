package transcript

import (
	"bytes"
	"slices"
	"testing"
)

func TestARefusalReadsBackWithItsReason(t *testing.T) {
	written := []Event{
		{Kind: Command, Text: "rm -r cache", Refused: true, Reason: "it takes hours to fill"},
		{Kind: Edit, Text: "a.go", Output: "x", Refused: true},
		{Kind: User, Text: "that file is generated"},
	}
	want := []Event{
		{Kind: Command, Text: "rm -r cache", Refused: true},
		{Kind: User, Text: "it takes hours to fill"},
		{Kind: Edit, Text: "a.go", Refused: true},
		{Kind: User, Text: "that file is generated"},
	}
	for _, client := range Clients() {
		got := Read(Write(Session{Client: client, ID: "s", Dir: "/srv/app", Events: written}))
		if client == Gemini && len(got) == len(want) {
			want[2].Text = "/srv/app/a.go" // its file does not name the folder
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %+v", client, got)
		}
	}
}

func TestAnEditIsWrittenWithItsOldText(t *testing.T) {
	edit := Event{Kind: Edit, Text: "a.go", Old: "one\ntwo", Output: "three"}
	for client, want := range map[Client]string{
		Claude: `"old_string":"one\ntwo"`,
		Codex:  `\n-one\n-two\n+three\n`,
		Gemini: `"old_string":"one\ntwo"`,
	} {
		file := Write(Session{Client: client, Events: []Event{edit}})
		if !bytes.Contains(file, []byte(want)) {
			t.Errorf("%s lacks %s: %s", client, want, file)
		}
	}
}
