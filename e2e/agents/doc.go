// Package agents tests baton end to end with the real agent clients. Only the
// model is scripted, and the tests assert on what reaches it.
//
// The tests are behind a build tag and need the clients pinned in e2e/node:
//
//	npm ci --prefix e2e/node
//	go test -tags agents -count=1 ./e2e/agents
//
// -count=1 matters: the test cache does not see changes to baton, which the
// tests build for themselves unless BATON_BIN names a binary.
//
// Each test has its own home folder, repository, model and environment. On
// Linux the whole run also moves into namespaces where loopback is the only
// network and no process outlives it. Where those cannot be made, the run says
// so and relies on each client's offline settings.
//
// opencode 1 and 2 are pinned for Linux only, and Cline, Droid and Kilo for Linux on
// x86-64. On another system, add their packages for that platform to e2e/node.
// Kimi Code and Qwen Code run on the Node.js that "make node22" installs.
package agents
