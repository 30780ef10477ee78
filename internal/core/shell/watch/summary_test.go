package watch_test

import (
	"testing"

	"github.com/baton/baton/internal/core/shell/watch"
)

func TestATallyKnowsRunnersSummaries(t *testing.T) {
	const goFails, goPasses = "--- FAIL: TestX (0.00s)\nFAIL\nFAIL\tshop/a\t0.1s\nFAIL\n", "ok  \tshop/a\t0.1s\n"
	for output, want := range map[string]bool{
		goFails + "finished\n":                                                             true,
		goFails + "ok  \tshop/b\t0.1s\n":                                                   true,
		goFails + "3 passed in 0.1s\n":                                                     true,
		goPasses + "FAIL\nfinished\n":                                                      true,
		"FAIL\tshop/a [build failed]\r\ndone\r\n":                                          true,
		"\x1b[31m== 1 failed, 2 passed in 61.2s (0:01:01) ==\x1b[0m\n":                     true,
		"3 passed, 1 error in 0.2s":                                                        true,
		"1 failed, 2 passed in 0.1s\n9 passed in 0.1s\n":                                   true,
		"Test Suites: 1 failed, 2 passed, 3 total\nTests: 3 passed, 3 total":               true,
		"      Tests  1 failed | 4 passed (5)\n":                                           true,
		"test result: FAILED. 1 passed; 1 failed;\ntest result: ok. 0 passed; 0 failed;\n": true,
		"FAILED (failures=1)\n":                                                            true,
		"a.ts(1,1): error TS2304: Cannot find name\ndone\n":                                true,
		"4 examples, 1 failure\n":                                                          true,
		"4 runs, 9 assertions, 0 failures, 1 errors, 0 skips\n":                            true,
		"  3 passing (4ms)\n  1 failing\n":                                                 true,
		"# pass 3\n# fail 1\n":                                                             true,
		"[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0\n":                       true,

		goFails + goPasses: false,
		"1 failed, 2 passed in 0.1s\n3 passed in 0.1s\n":               false,
		"1 failed, 2 passed in 0.1s\n1 passed, 2 deselected in 0.1s\n": false,
		"Tests: 1 failed, 2 passed, 3 total\nTests: 3 passed, 3 total": false,
		"FAILED (errors=1)\nOK\n":                                      false,
		"FAIL\nFAIL: as expected\n# FAIL:  0\nFAILED to connect\nok\n": false,
		"Tests: 0 failed, 5 passed\n3 passed, 1 xfailed in 0.1s\n":     false,
		"3 failed logins in 10s\n4 examples, 0 failures\n":             false,
		"    x_test.go:9: FAIL\tshop/a\t0.1s\n":                        false,
	} {
		var tally watch.Tally
		stream := tally.Stream()
		for i := range len(output) { // a line may come in any number of pieces
			_, _ = stream.Write([]byte(output[i : i+1]))
		}
		_ = stream.Close()
		if tally.Failed() != want {
			t.Errorf("%q: got %v", output, !want)
		}
	}
}
