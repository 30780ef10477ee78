// Package e2e tests the baton program as its users run it: as a process, in a
// scratch home, with real git. The scripts in testdata are in the language of
// testscript. The tests with real agents are in the folder agents.
package e2e
