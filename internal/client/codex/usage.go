package codex

import "time"

type tokenInfo struct {
	Last struct {
		Input int `json:"input_tokens"` // with those that were cached
	} `json:"last_token_usage"`
	Window int `json:"model_context_window"`
}

// limits is a plan's two windows, usually of five hours and of a week.
type limits struct {
	Primary   *limit `json:"primary"`
	Secondary *limit `json:"secondary"`
}

type limit struct {
	Used     float64 `json:"used_percent"`
	ResetsAt int64   `json:"resets_at"`
	ResetsIn int64   `json:"resets_in_seconds"` // in older versions
}

// usage reads a token count. Either half of it may be missing, and then the
// last one stands.
func (r reader) usage() {
	r.Request(r.Info.Last.Input, r.Info.Window)
	tightest := r.Limits.Primary
	if other := r.Limits.Secondary; tightest == nil || other != nil && other.Used > tightest.Used {
		tightest = other
	}
	if tightest == nil || r.Helper {
		return
	}
	u := &r.Session.Usage
	u.Plan, u.Resets = tightest.Used, time.Time{}
	if tightest.ResetsAt > 0 {
		u.Resets = time.Unix(tightest.ResetsAt, 0).UTC()
	} else if tightest.ResetsIn > 0 {
		u.Resets = r.Cursor.At.Add(time.Duration(tightest.ResetsIn) * time.Second)
	}
	if y := u.Resets.Year(); y < 1 || y > 9999 {
		u.Resets = time.Time{} // it could not be stored
	}
}
