package ledger

// A ticket is a random text that only the caller who began an attempt is given. The attempt's
// nonce derives from it, so any clone or replica can check a ticket, and none can work one out.
// On a server, a token or an attempt's id would prove nothing, since several workers can have both.

// TicketNonce returns the nonce of the attempt that a ticket is for.
func TicketNonce(ticket string) string { return Derive(ticket, "ticket") }

// CheckSettle returns why actor may not simply declare an outcome, if so. ticket may be empty.
// begunHere says that the attempt was begun in this clone, where the session that began it needs none.
func CheckSettle(r Record, outcome Outcome, actor Actor, ticket string, begunHere bool) error {
	key := r.Entry.Key
	sameSession := begunHere && r.Actor.Client == actor.Client && r.Actor.Session == actor.Session
	began := sameSession && r.Origin == nil && r.Entry.Command == ""
	if ticket != "" {
		began = TicketNonce(ticket) == r.Entry.Nonce
	}
	switch {
	case actor.Person, outcome == Done, outcome == r.Outcome:
		return nil
	case outcome == NotDone:
		return NeedsPerson("say that an effect did not happen")
	case r.Outcome != "":
		return Refusedf("the effect %q is already settled as %s, and only a person can change that", key, r.Outcome)
	case !began:
		return Refusedf("only the caller that began this attempt at the effect %q can say that it failed, "+
			"by giving the ticket that it got then; without that, find out whether it happened, "+
			"and ask the user to settle it with baton effect resolve", key)
	}
	return nil
}
