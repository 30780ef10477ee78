package ops

// SpooledChanges lets the tests of the spool see every kind of change.
var SpooledChanges = spooledChanges
