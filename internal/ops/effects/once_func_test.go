package effects_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
)

type (
	actFunc   = func(context.Context, string) (string, error)
	probeFunc = func(context.Context, string) (string, bool, error)
)

func once(p *opstest.Project, key string, act actFunc, probe probeFunc) (effects.Attempt, error) {
	return effects.OnceFunc(p.Context(), p.Open(txn.Options{}), effects.Intent{Key: key}, act, probe)
}

// doubt leaves a key in doubt, by an attempt that is cancelled.
func doubt(p *opstest.Project, key string) {
	p.Helper()
	ctx, cancel := context.WithCancel(p.Context())
	a, err := effects.OnceFunc(ctx, p.Open(txn.Options{}), effects.Intent{Key: key}, func(ctx context.Context, _ string) (string, error) {
		cancel()
		return "", ctx.Err()
	}, nil)
	if !errors.Is(err, context.Canceled) || a.State != "in-doubt" {
		p.Fatalf("cancelled: %+v, %v", a, err)
	}
}

func returns(result string, err error) actFunc {
	return func(context.Context, string) (string, error) { return result, err }
}

func finds(result string, happened bool, err error) probeFunc {
	return func(context.Context, string) (string, bool, error) { return result, happened, err }
}

func refusal(err error) string {
	switch {
	case !errors.Is(err, ops.ErrRefused):
		return "none"
	case errors.Is(err, ops.ErrRunning):
		return "running"
	case errors.Is(err, ops.ErrInDoubt):
		return "in-doubt"
	}
	return "other"
}

func TestOnceFuncSaysWhetherAResultIsWhole(t *testing.T) {
	t.Parallel()
	p := opstest.NewProject(t)
	const password = "c0rrect-h0rse-battery"
	for key, c := range map[string]struct {
		returned, kept string
		whole          bool
	}{
		"empty":   {"", "", true},
		"spaces":  {" e\u0301\t\n", " e\u0301\t\n", true},
		"largest": {strings.Repeat(`"`, 16<<10), strings.Repeat(`"`, 16<<10), true},
		"long":    {strings.Repeat("x", 1<<20), "… " + strings.Repeat("x", 16<<10), false},
		"hidden":  {"signed in with " + password, "signed in with [redacted]", false},
		"binary":  {"a\x00\xff", "a\uFFFD", false},
	} {
		for i, act := range []actFunc{returns(c.returned, nil), p.NeverActs} {
			a, err := effects.OnceFunc(t.Context(), p.Open(txn.Options{}, "DB_PASSWORD="+password), effects.Intent{Key: key}, act, nil)
			if err != nil || a.Ran != (i == 0) || a.State != "done" || a.Result != c.kept || a.ResultWhole != c.whole {
				t.Errorf("%s, call %d: ran %t, %s, %.40q, whole %t, %v", key, i, a.Ran, a.State, a.Result, a.ResultWhole, err)
			}
		}
	}
	p.ExpectSound()

	opstest.Must(entries.Redact(t.Context(), p.Person(), opstest.Must(once(p, "spaces", p.NeverActs, nil)).ID))
	if a, err := once(p, "spaces", p.NeverActs, nil); err != nil || a.Result != "" || a.ResultWhole {
		t.Errorf("after a redaction: %+v, %v", a, err)
	}
}

func TestOnceFuncRefusesWhileItRuns(t *testing.T) {
	t.Parallel()
	p := opstest.NewProject(t)
	opstest.Must(once(p, "mail", func(context.Context, string) (string, error) {
		if _, err := once(p, "mail", p.NeverActs, finds("", false, nil)); refusal(err) != "running" {
			t.Errorf("meanwhile: %v", err)
		}
		return "", nil
	}, nil))
}

func TestOnceFuncRepeatsAFailureOnlyWhenTold(t *testing.T) {
	t.Parallel()
	p := opstest.NewProject(t)
	bounced := errors.New("bounced\x00")
	if a, err := once(p, "mail", returns("", bounced), nil); !errors.Is(err, bounced) || a.State != "failed" || a.Reason != "bounced" {
		t.Fatalf("%+v, %v", a, err)
	}
	if _, err := once(p, "mail", p.NeverActs, nil); refusal(err) != "other" {
		t.Errorf("without Retry: %v", err)
	}
	if a, err := effects.OnceFunc(t.Context(), p.Open(txn.Options{}), effects.Intent{Key: "mail", Retry: true}, returns("sent", nil), nil); err != nil || a.Result != "sent" {
		t.Errorf("with Retry: %+v, %v", a, err)
	}
}

func TestOnceFuncLeavesAPanicInDoubt(t *testing.T) {
	t.Parallel()
	p := opstest.NewProject(t)
	func() {
		defer func() { _ = recover() }()
		_, _ = once(p, "mail", func(context.Context, string) (string, error) { panic("halfway") }, nil)
	}()
	if _, err := once(p, "mail", p.NeverActs, nil); refusal(err) != "in-doubt" {
		t.Error(err)
	}
}

func TestAProbeFunctionSettlesADoubt(t *testing.T) {
	t.Parallel()
	p := opstest.NewProject(t)
	for _, key := range []string{"found", "bare", "missing"} {
		doubt(p, key)
	}
	offline := errors.New("offline")
	if _, err := once(p, "found", p.NeverActs, finds("", false, offline)); refusal(err) != "in-doubt" || !errors.Is(err, offline) {
		t.Errorf("a probe that cannot tell: %v", err)
	}
	for _, probe := range []probeFunc{finds("message 7", true, nil), nil} {
		if a, err := once(p, "found", p.NeverActs, probe); err != nil || a.Result != "message 7" || !a.ResultWhole {
			t.Errorf("it happened: %+v, %v", a, err)
		}
	}
	if a, err := once(p, "bare", p.NeverActs, finds("", true, nil)); err != nil || a.State != "done" || a.ResultWhole {
		t.Errorf("it happened, with an unknown result: %+v, %v", a, err)
	}
	if a, err := once(p, "missing", returns("sent", nil), finds("", false, nil)); err != nil || !a.Ran || a.Result != "sent" {
		t.Errorf("it did not happen: %+v, %v", a, err)
	}
}

func TestOnceFuncHoldsAcrossClones(t *testing.T) {
	t.Parallel()
	h := opstest.NewServer(t)
	tm := opstest.NewTeamOn(t, h, 2)
	a, b := tm.Clones[0], tm.Clones[1]
	opstest.Must(once(a, "mail", func(context.Context, string) (string, error) {
		if _, err := once(b, "mail", b.NeverActs, finds("", false, nil)); refusal(err) != "in-doubt" {
			t.Errorf("while it runs elsewhere: %v", err)
		}
		return "message 7", nil
	}, nil))
	if got, err := once(b, "mail", b.NeverActs, nil); err != nil || got.Result != "message 7" || !got.ResultWhole {
		t.Errorf("%+v, %v", got, err)
	}
	b.Expect(h.Call(hub.Reader, "GET", "/effects/mail", ""), `"result":"message 7"`)
}

func TestNoAgentCanDeclareThatAFunctionFailed(t *testing.T) {
	p := opstest.NewProject(t)
	worker := p.Open(txn.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	_, err := effects.OnceFunc(ctx, worker, effects.Intent{Key: "refund"}, func(context.Context, string) (string, error) {
		cancel()
		return "", ctx.Err()
	}, nil)
	if _, settling := effects.Settle(t.Context(), worker, "refund", "failed", ""); err == nil || !errors.Is(settling, ops.ErrRefused) {
		t.Errorf("errors %v and %v", err, settling)
	}
}
