package lifeline_test

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/bridgetest"
	"github.com/baton/baton/internal/exchange/bridge/lifeline"
)

// A line is a Lifeline ledger being written, in both its forms.
type line struct {
	markdown string
	payloads []string
}

func (l *line) log(kind, summary, body string, parents ...string) (id string) {
	hashed := "v2\n"
	for _, part := range append([]string{kind, "unknown", "human", "none", "human", summary, strings.TrimSpace(body)}, parents...) {
		hashed += fmt.Sprintf("%d:%s\n", len(part), part)
	}
	id = fmt.Sprintf("%x", sha256.Sum256([]byte(hashed)))
	l.markdown += fmt.Sprintf("### #%04d — 2026-01-31T09:00:00.5+00:00 — %s\n\n- **author**: unknown\n- **agent**: human\n- **provider**: none\n- **model**: human\n"+
		"- **kind**: %[2]s\n- **summary**: %s\n- **parents**: %s\n- **id**: %s\n\n**Body**:\n%s\n\n<!-- lifeline:end -->\n\n",
		len(l.payloads)+1, kind, summary, cmp.Or(strings.Join(parents, ", "), "—"), id, body)
	l.payloads = append(l.payloads, fmt.Sprintf(`{"id":%q,"ts":"2026-01-31T09:00:00Z","kind":%q,"author":"unknown","agent":"human","provider":"none","model":"human","summary":%q,"body":%q,"parents":%q}`,
		id, kind, summary, body, parents))
	return id
}

func (l *line) database(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "ledger.db")
	db, err := sql.Open("sqlite", path)
	if err == nil {
		_, err = db.Exec(`CREATE TABLE entries (seq INTEGER PRIMARY KEY, payload); CREATE TABLE edges (parent_id, child_id)`)
	}
	for i := 0; i < len(l.payloads) && err == nil; i++ {
		_, err = db.Exec(`INSERT INTO entries (payload) VALUES (?)`, l.payloads[i])
	}
	if err != nil || db.Close() != nil {
		t.Fatal(err)
	}
	return path
}

func sample() *line {
	l := &line{}
	first := l.log("decision", "Use SQLite", "It is simple.\n\n<!-- lifeline:end -->\n\n### #0009 — 2026-01-01 — note\n\nThat was a quote.")
	wrong := l.log("correction", "Use files", "Simpler still.\r\nAnd on Windows.", first)
	l.log("correction", "Files were a mistake", "", wrong)
	thread := l.log("open", "Choose a café", "", first)
	l.log("correction", "Chosen", "", thread)
	l.log("fix", "The index", "", first)
	l.log("relation", "a depends_on b", "")
	return l
}

func summary(s *bridge.State) (out string) {
	texts := map[string]string{}
	for _, it := range s.Items {
		texts[it.Key] = it.Entry.Text
		out += fmt.Sprintf("%s %s", it.Entry.Kind, it.Entry.Text)
		for _, key := range it.Supersedes {
			out += " > " + texts[key]
		}
		out += "; "
	}
	return out + fmt.Sprint(s.Omitted)
}

func TestRead(t *testing.T) {
	// A correction that was corrected supersedes nothing.
	const want = "decision Use SQLite; decision Use files; decision Files were a mistake > Use files; todo Choose a café; note Chosen > Choose a café; " +
		"note fix: The index; map[relations between entries:1]"
	l := sample()
	for name, path := range map[string]string{
		"a database": l.database(t),
		"Markdown":   bridgetest.Folder(t, map[string]string{"LIFELINE.md": "# LIFELINE\n\n## Entries\n\n" + l.markdown}),
		"Windows":    bridgetest.Folder(t, map[string]string{"lifeline.md": "\uFEFF" + strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(l.markdown)}),
	} {
		s, err := bridgetest.Read(t, lifeline.Format, path)
		if got := summary(s); err != nil || got != want || !strings.HasSuffix(s.Items[0].Entry.Why, "a quote.") || s.Items[0].Time.Year() != 2026 {
			t.Errorf("%s: %s, error %v", name, got, err)
		}
	}
}

func TestAnEditedEntryIsRefused(t *testing.T) {
	l := sample()
	l.payloads[3] = strings.Replace(l.payloads[3], "café", "bar", 1)
	for _, path := range []string{l.database(t), bridgetest.Folder(t, map[string]string{"LIFELINE.md": strings.Replace(l.markdown, "café", "bar", 1)})} {
		if _, err := bridgetest.Read(t, lifeline.Format, path); err == nil || !strings.Contains(err.Error(), "the id of entry 4") {
			t.Errorf("error %v", err)
		}
	}
}

func TestALegacyFileSaysThatItWasNotChecked(t *testing.T) {
	s, err := bridgetest.Read(t, lifeline.Format, bridgetest.Folder(t, map[string]string{
		"LIFELINE.md": "### #0001 — 2026-01-31 — decision\n- **summary**: Use SQLite\n**Body**:\nSimple.\n\n---\n### #0002 — 2026-02-01 — note\n- **summary**: Later\n",
	}))
	if got := summary(s); err != nil || got != "decision Use SQLite; note Later; map[ids of an older form, which cannot be checked:2]" || s.Items[0].Entry.Why != "Simple." {
		t.Errorf("%s, error %v", got, err)
	}
}

func FuzzRead(f *testing.F) {
	bridgetest.Fuzz(f, lifeline.Format, sample().markdown, strings.ReplaceAll(sample().markdown, "<!--", ""))
}
