package erasing_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/local/brieffile"
	"github.com/baton/baton/internal/local/hooklog"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/erasing"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/ops/values"
	"github.com/baton/baton/internal/ops/view"
)

const word = "Quokka99x"

func yes(erasing.Erasure) (bool, error) { return true, nil }

func erase(p *opstest.Project, s string) erasing.Erasure {
	p.Helper()
	e, err := erasing.Erase(p.Context(), p.Person(), s, yes)
	p.Must(err)
	return e
}

// expectNowhere checks that no file of the ledger or the spool has the word, and that the ledger is sound.
func expectNowhere(p *opstest.Project) {
	p.Helper()
	for _, dir := range []string{p.Person().StoreDir, filepath.Join(p.Dir, ".baton-spool")} {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			if data, _ := os.ReadFile(path); bytes.Contains(bytes.ToLower(data), []byte("uokka99")) {
				p.Errorf("%s has the word", path)
			}
			return nil
		})
	}
	p.ExpectSound()
}

// writeEverywhere puts the word, with a tag, into an entry, a reason, a receipt, an effect and a value.
func writeEverywhere(p *opstest.Project, tag string) {
	p.Helper()
	agent, said := p.Agent("codex", ""), tag+" "+word
	p.Add(agent, opstest.Draft("note", "The door code is "+said))
	_, err := entries.Reject(p.Context(), p.Person(), "it needs "+said, p.Propose("Change the lock "+tag))
	p.Must(err)
	p.File(".git/door", "[door]\ncode = "+said)
	_, err = evidence.Run(p.Context(), agent,
		evidence.Command{Argv: []string{"git", "config", "-f", ".git/door", "door.code"}},
		evidence.RunOptions{Claim: "The door is set up " + tag})
	p.Must(err)
	_, err = effects.Begin(p.Context(), agent, effects.Intent{Key: "mail-" + tag, Text: "Mail " + said})
	p.Must(err)
	_, err = effects.Settle(p.Context(), agent, "mail-"+tag, "done", "sent "+said)
	p.Must(err)
	put := values.ValueOp{Op: "put", Key: tag, Value: new(fmt.Sprintf(`{"code":%q}`, said))}
	_, err = values.Apply(p.Context(), agent, []values.ValueOp{put})
	p.Must(err)
}

func TestAStringIsErasedEverywhereAndStaysOut(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.Claude().User("Open the lab with "+word).Run("./unlock "+strings.ToUpper(word), 1, "error: bad "+word).
		Edit(word + ".txt").Say("It stays shut.")
	p.Pass(handoff.PassOptions{Say: "try " + word + " again"})
	p.File(word+".txt", "")
	writeEverywhere(p, "first")
	kept := p.Add(p.Person(), opstest.Draft("constraint", "Leave payments alone"))
	p.Must(p.Person().Write(t.Context(), func(tx *txn.Tx) error {
		task, err := tx.CurrentTask()
		p.Must(err)
		return tx.Rename(task.ID, "lab-"+word)
	}))
	dir := p.Person().StoreDir
	p.Must(hooklog.Log(dir).Fault(hooklog.Event{Text: "cannot read " + word}))
	for _, name := range []string{".git/baton/handoff-1.md", ".git/baton/damaged-1/ledger.db", ".git/baton/refused/1.json"} {
		p.File(name, "it is "+word)
	}
	brief, _, err := brieffile.Write(dir, p.Dir, "0123abcd", "it is "+word)
	p.Must(err)

	if e := erase(p, word); len(e.Entries) != 5 || len(e.Steps) != 4 || strings.Contains(fmt.Sprint(e), word) {
		t.Errorf("erased %+v", e)
	}
	expectNowhere(p)
	left, err := os.ReadFile(brief)
	p.Must(err)
	p.Expect(string(left), "it is ", "!"+word)
	if got := p.Show(kept.ID).Status; got != "current" {
		t.Errorf("an entry without the word is %s", got)
	}

	writeEverywhere(p, "second")
	s.User("Once more: " + word)
	fork := p.Claude().User("Open the lab with " + word).Say("Using " + word)
	for _, path := range []string{s.Path, fork.Path} {
		brief := p.Pass(handoff.PassOptions{Transcript: path, Say: word + " it is"}).Text
		p.Expect(brief, "Open the lab with [redacted]", "!"+word)
	}
	p.Expect(p.State(), "The door code is second [redacted]")
	p.Expect(fmt.Sprint(opstest.Must(source.List(t.Context(), p.Person()))), "lab with [redacted]", "!"+word)
	p.Expect(string(p.Export(transfer.ExportOptions{Format: "md"})), "!"+word)
	p.Expect(string(p.Backup(upkeep.BackupOptions{})), "!"+word)
	p.Expect(erasing.Mask(dir, "cannot read "+word), "cannot read [redacted]")
	expectNowhere(p)
}

func TestAnErasedEffectIsStillDone(t *testing.T) {
	p := opstest.NewProject(t)
	calls := 0
	act := func(context.Context, string) (string, error) { calls++; return "", nil }
	_, err := effects.OnceFunc(t.Context(), p.Person(), effects.Intent{Key: "mail-" + word}, act, nil)
	p.Must(err)
	erase(p, word)
	_, err = effects.OnceFunc(t.Context(), p.Person(), effects.Intent{Key: "mail-" + word}, act, nil)
	if calls != 1 {
		t.Errorf("%d calls, error %v", calls, err)
	}
	if _, err := effects.Begin(t.Context(), p.Person(), effects.Intent{Key: "new-" + word}); !errors.Is(err, ops.ErrRefused) {
		t.Errorf("a new key with the word: %v", err)
	}
	expectNowhere(p)
}

func TestOtherSpellingsAreErased(t *testing.T) {
	p := opstest.NewProject(t)
	p.Claude().User(`Try a"b c/Quokka99x, {"pin":"a\"b c/Quokka99x"} and ?pin=a%22b%20c%2FQuokka99x`)
	p.Pass(handoff.PassOptions{})
	erase(p, `a"b c/Quokka99x`)
	expectNowhere(p)
}

func TestBase64IsErased(t *testing.T) {
	p := opstest.NewProject(t)
	alone := base64.StdEncoding.EncodeToString([]byte(word + "!"))
	echoed := base64.StdEncoding.EncodeToString([]byte(word + "!\n"))
	p.Claude().User("Decode " + alone + " and " + echoed + " first")
	p.Expect(p.Pass(handoff.PassOptions{}).Text, alone)
	erase(p, word+"!")
	p.Expect(p.Brief(p.Person()), "Decode [redacted] and [redacted] first")
}

func TestNothingIsErasedWithoutAPersonsYes(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.Claude()
	for i := range 110 {
		s.User(fmt.Sprint("Check the orders of day ", i)).Say("Those orders are fine.")
	}
	p.Pass(handoff.PassOptions{})
	p.Add(p.Person(), opstest.Draft("note", "The code is "+word))
	no := func(e erasing.Erasure) (bool, error) { return !e.Surprising(), nil }
	for name, try := range map[string]func() (erasing.Erasure, error){
		"an agent": func() (erasing.Erasure, error) { return erasing.Erase(t.Context(), p.Agent("codex", ""), word, yes) },
		"a no":     func() (erasing.Erasure, error) { return erasing.Erase(t.Context(), p.Person(), word, no) },
		"common":   func() (erasing.Erasure, error) { return erasing.Erase(t.Context(), p.Person(), "orders", yes) },
		"the path": func() (erasing.Erasure, error) { return erasing.Erase(t.Context(), p.Person(), p.Dir, yes) },
	} {
		if _, err := try(); !errors.Is(err, ops.ErrRefused) {
			t.Errorf("%s: error %v", name, err)
		}
	}
	p.Add(p.Person(), opstest.Draft("note", "The orders need "+word))
	p.Expect(p.State(), "The code is "+word, "The orders need "+word)
}

func TestABackupCarriesTheErasureAndUndoesNone(t *testing.T) {
	p := opstest.NewProject(t)
	p.Claude().User("Open the lab with " + word)
	p.Pass(handoff.PassOptions{})
	writeEverywhere(p, "first")
	old := p.Backup(upkeep.BackupOptions{})
	erase(p, word)
	recent := p.Backup(upkeep.BackupOptions{})
	opstest.Must(p.Restore(old, upkeep.RestoreOptions{}))
	expectNowhere(p)

	wary := opstest.NewProject(t)
	erase(wary, word)
	opstest.Must(wary.Restore(old, upkeep.RestoreOptions{}))
	wary.Expect(wary.State(), "Change the lock first")
	expectNowhere(wary)

	other := opstest.NewProject(t)
	other.Claude().User("Here too it is " + word)
	other.Pass(handoff.PassOptions{})
	writeEverywhere(other, "second")
	opstest.Must(other.Restore(recent, upkeep.RestoreOptions{}))
	writeEverywhere(other, "third")
	expectNowhere(other)
}

func TestWhatArrivesWithTheStringIsNotKept(t *testing.T) {
	for name, team := range map[string]func(*testing.T) opstest.Team{
		"git":    func(t *testing.T) opstest.Team { return opstest.NewTeam(t, 2) },
		"server": func(t *testing.T) opstest.Team { return opstest.NewTeamOn(t, opstest.NewServer(t), 2) },
	} {
		t.Run(name, func(t *testing.T) {
			clones := team(t).Clones
			me, mate := clones[0], clones[1]
			mine := me.Add(me.Agent("codex", ""), opstest.Draft("note", "Oil the lock"))
			me.Sync()
			erase(me, word)
			mate.Sync()
			theirs := mate.Add(mate.Person(), opstest.Draft("note", "The code is "+word))
			opstest.Must(entries.Close(t.Context(), mate.Agent("codex", ""), mine.ID, "it takes "+word))
			for _, p := range []*opstest.Project{mate, me, me, mate} {
				p.Sync()
			}
			expectNowhere(me)
			me.Expect(strings.Join(me.Notes, "\n"), "1 entry held a string that was erased here")
			me.Expect(me.Show(theirs.ID).Status+" "+me.Show(mine.ID).Text, "redacted Oil the lock")
			mate.Expect(mate.Show(theirs.ID).Text, word)
		})
	}
}

func TestImportsAndPatchesDoNotCarryTheString(t *testing.T) {
	sender := opstest.NewProject(t)
	sender.Claude().User("Open the lab with " + word)
	sender.Pass(handoff.PassOptions{})
	sender.Add(sender.Person(), opstest.Draft("goal", "Get in"))
	writeEverywhere(sender, "first")
	lines := fmt.Sprintf(`{"kind":"note","text":%q}`+"\n"+`{"kind":"note","text":"Say %[1]s"}`, word)
	for _, file := range []string{
		string(sender.Export(transfer.ExportOptions{})), string(sender.Export(transfer.ExportOptions{Format: "yaml"})),
		"# Handoff\n\n## Decisions\n\n- Open it with " + word + "\n", lines,
	} {
		p := opstest.NewProject(t)
		erase(p, word)
		imported, err := transfer.Import(t.Context(), p.Person(), strings.NewReader(file), transfer.ImportOptions{})
		if err != nil || imported.Added == 0 {
			t.Errorf("%+v, error %v, for %.40q", imported, err, file)
		}
		expectNowhere(p)
	}

	erase(sender, word)
	sender.File("door.txt", word)
	_, err := transfer.ExportTask(t.Context(), sender.Person(), transfer.ExportOptions{Patch: true})
	if !errors.Is(err, ops.ErrRefused) {
		t.Errorf("a patch with the word: %v", err)
	}
}

func TestARedactedTextLeavesOtherStepsNowAndLater(t *testing.T) {
	const said = "the door code is " + word
	for _, what := range []string{"a step", "an entry"} {
		p := opstest.NewProject(t)
		s := p.Claude().User(said).Run("./unlock --hint '"+said+"'", 1, "error: "+said).Say("You said that " + said)
		p.Pass(handoff.PassOptions{})
		id := "t1.1"
		if what == "an entry" {
			id = p.Add(p.Person(), opstest.Draft("note", said)).ID
		}
		opstest.Must(entries.Redact(t.Context(), p.Person(), id))
		expectNowhere(p)

		s.User("Again: The door code is " + word + ", so open it")
		p.Expect(p.Pass(handoff.PassOptions{}).Text, "Again: [redacted], so open it")
		p.Add(p.Agent("codex", ""), opstest.Draft("finding", "It seems that "+said))
		expectNowhere(p)
	}
}

func TestRedactingSparesWhatIsNotItsOwn(t *testing.T) {
	p := opstest.NewProject(t)
	s := p.Claude().User("Fix the door").Run("go test ./...", 1, "--- FAIL: TestDoor "+word)
	p.Pass(handoff.PassOptions{})
	opstest.Must(entries.Redact(t.Context(), p.Person(), "t1.2"))
	s.Run("go test ./...", 1, "--- FAIL: TestWindow")
	p.Expect(p.Pass(handoff.PassOptions{}).Text, "go test ./...")

	opstest.Must(entries.Redact(t.Context(), p.Person(), p.Add(p.Person(), opstest.Draft("note", p.Dir)).ID))
	s.Edit("window.go")
	p.Expect(p.Pass(handoff.PassOptions{}).Text, "window.go", "![redacted]/")

	d := opstest.Draft("decision", "Keep the old lock")
	d.Why = "its code is " + word
	opstest.Must(entries.Redact(t.Context(), p.Person(), p.Add(p.Person(), d).ID))
	d.Why = "it works"
	p.Expect(p.Add(p.Person(), d).Text, "Keep the old lock")
	if found := opstest.Must(query.Search(t.Context(), p.Person(), word, view.Filter{All: true})); len(found) > 0 {
		t.Errorf("found %+v", found)
	}
}
