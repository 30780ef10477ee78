package ledger

// A Standing says how a claim is known. It is no part of the fold, since it
// depends on what was run in this clone and on the files as they are now.
type Standing string

// The standings.
const (
	Verified    Standing = "verified"    // run here, as expected, on the files as they are
	Stale       Standing = "stale"       // as verified, but on other files, or seen to fail since
	Refuted     Standing = "refuted"     // the latest run here did not end as expected
	Observed    Standing = "observed"    // seen in a transcript, or receipted elsewhere
	Unconfirmed Standing = "unconfirmed" // somebody said so
)

// A Proof is a claim's standing, and what that rests on.
type Proof struct {
	Standing Standing
	Receipt  Record // zero if there is none
	// Changed is the covered files that differ from the receipt's, if that is known.
	Changed []string
	// Unchecked says that the files could not be read, or not in time. The claim then counts as stale.
	Unchecked bool
	// FailedIn is the id of a step or a receipt in which the command has failed since. That makes it stale too.
	FailedIn string
}
