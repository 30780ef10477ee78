// Package opstest has the fixtures that the tests of the operations share: a scratch project,
// a team of clones, a server, and a session that runs hooks. All of them use the real parts.
package opstest
