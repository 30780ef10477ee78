package trail_test

import (
	"testing"

	"github.com/baton/baton/internal/core/trail"
)

func TestWhichFailuresAreLimits(t *testing.T) {
	for want, failures := range map[trail.Outcome][]string{
		trail.Limit: {
			"usage_limit_exceeded", "rate_limit_exceeded", "session_budget_exceeded", "api_key_spend_limit_exceeded",
			"project_spend_limit_exceeded", "organization_spend_limit_exceeded", "insufficient_quota", "billing_error",
			"Credit balance is too low", "Your workspace is out of credits", "402 Payment Required",
			"Your project has exceeded its spending cap", "Your prepayment credits are depleted", "Insufficient Balance",
			`{"response_too_many_failed_attempts":{"http_status_code":429}}`,
		},
		trail.Errored: {
			"context_window_exceeded", "server_overloaded", "unauthorized", "policy_capacity_unavailable",
			"invalid credentials", "read 4020 bytes", "insufficient permissions",
		},
	} {
		for _, failure := range failures {
			if got := trail.Failure("", failure).Outcome; got != want {
				t.Errorf("%s is %q, want %q", failure, got, want)
			}
		}
	}
}
