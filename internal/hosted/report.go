package hosted

import "context"

// A Report is what a worker that is far from the server adds to an effect's outcome.
type Report struct {
	// Attempt, if set, is the id of the attempt that the outcome is of.
	Attempt string
	// Probed says that a probe found the outcome. It needs Attempt.
	Probed bool
	// Result, if set, is what the action returned.
	Result *string
}

type reportKey struct{}

// WithReport returns a context in which a hosted ledger's SettleEffect heeds r.
func WithReport(ctx context.Context, r Report) context.Context {
	return context.WithValue(ctx, reportKey{}, r)
}

// ReportIn returns the report of a context, or a zero one.
func ReportIn(ctx context.Context) Report {
	r, _ := ctx.Value(reportKey{}).(Report)
	return r
}
