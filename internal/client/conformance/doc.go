// Package conformance has only tests. They run over every client in the list, and check
// each part that its [spec.Client] claims.
//
// A client supplies testdata/conformance.txtar in its own folder. The file is a
// text/template, which is given .Project, the folder of the session, and .Secret, a token.
// The function "replace TEXT PATTERN WITH" helps to make a file name of the folder.
// Its sections are these:
//
//   - "home/PATH" or "project/PATH" is a file of the client's. A name that comes again is
//     appended to, but a .json file is replaced, and a database is made by running the section as SQL.
//     Together they hold one session, in which the user says "Use the token {{.Secret}}", the agent runs
//     "go test ./...", and, in the last section, answers "It is fixed."
//   - "hook EVENT" is what the client gives that hook, in the session "s1". A client with
//     hooks needs one for the prompt "go on", one before running "go test ./...", and one
//     at the end of a turn.
//   - "reply EVENT" is the exact output that the client needs there. At the prompt baton gives
//     the agent "the brief" and shows the user "a line". Before the tool it blocks it with the
//     reason "done before". At the stop it tells the agent to "record first".
//
// Write the samples by hand, in the shape of the client's own. Never copy a real transcript.
package conformance
