package harness

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/bridgetest"
)

const features = `[{"category": "style", "description": "Login works", "steps": ["Open it", "Sign in"], "passes": true, "owner": 1},
{"Description": "Logout works", "Passes": false}]`

func one(t *testing.T, name, text string) (*bridge.State, error) {
	return bridgetest.Read(t, Format, filepath.Join(bridgetest.Folder(t, map[string]string{name: text}), name))
}

func TestAPassIsAClaimBesideTheSameCheck(t *testing.T) {
	passing, err1 := one(t, "renamed.json", features)
	failing, err2 := one(t, listFile, strings.Replace(features, "true", "false", 1))
	if err1 != nil || err2 != nil {
		t.Fatal(err1, err2)
	}
	bridgetest.Expect(t, passing, "check () Login works", "finding (task) Listed as passing: Login works", "check () Logout works")
	bridgetest.Expect(t, failing, "check () Login works", "check () Logout works")
	if e := passing.Items[0].Entry; e.ID() != failing.Items[0].Entry.ID() || e.Why != "Steps:\n- Open it\n- Sign in" {
		t.Errorf("the check is %+v", e)
	}
	if passing.Omitted["categories"] != 1 || passing.Omitted["other members of features"] != 1 {
		t.Errorf("left: %v", passing.Omitted)
	}
}

func TestAFolderWithAListInAnObject(t *testing.T) {
	state, err := bridgetest.Read(t, Format, bridgetest.Folder(t, map[string]string{
		listFile:     `{"rules": ["No mocks"], "features": [{"id": 7, "title": "Login", "description": "It works", "acceptance": ["a"], "status": "Done"}]}`,
		progressFile: "=== Session 2 (Jan 31, 2027) ===\nNext steps:\n- Logout",
	}))
	if err != nil {
		t.Fatal(err)
	}
	bridgetest.Expect(t, state, "note (task, 2027-01-31) Session 2 (Jan 31, 2027):\nNext steps:\n- Logout",
		"constraint (task) Rules of the feature list:\n- No mocks", "check () Login: It works", "finding (task) Listed as passing: Login")
}

func TestABadListIsRefusedWithTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"[\n{\"description\": \"a\",}]": "line 2 is not valid JSON", `[{"description": "a", "passes": "no"}]`: `"/0/passes"`,
		`[{"steps": []}]`: "feature 1 has no description", `{"tests": []}`: `object with "features"`,
	} {
		if _, err := one(t, listFile, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestOnlyAVerifiedCheckPasses(t *testing.T) {
	for _, standing := range []ledger.Standing{ledger.Verified, ledger.Stale, ledger.Refuted, ledger.Observed, ledger.Unconfirmed} {
		k := bridgetest.Known(ledger.Entry{Kind: ledger.Check, Text: "It builds"})
		k.Standing = standing
		out, _ := bridgetest.RoundTrip(t, Format, k)
		if list := string(out.Files[listFile]); strings.Contains(list, `"passes": true`) != (standing == ledger.Verified) || !strings.Contains(list, string(standing)) {
			t.Errorf("%s: %s", standing, list)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	var all []bridge.Known
	for _, text := range append(bridgetest.Forgeries(), "Steps:\n- a\n- b") {
		all = append(all, bridgetest.Known(ledger.Entry{Kind: ledger.Check, Text: text, Why: text, Command: "make", On: []string{"a"}}),
			bridgetest.Known(ledger.Entry{Kind: ledger.DeadEnd, Text: text, Observed: text}))
	}
	_, state := bridgetest.RoundTrip(t, Format, all...)
	bridgetest.ExpectSame(t, state, all...)
	if out, _ := bridgetest.RoundTrip(t, Format, all[1]); out.Files[listFile] != nil {
		t.Error("an empty list was written")
	}
}

func FuzzRead(f *testing.F) {
	bridgetest.Fuzz(f, Format, features, `{"features": [{"description": "a", "baton": {"tags": "x"}}]}`, "## Session 1\n- done")
}
