package speed

import (
	"cmp"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A contender makes the command for a round.
type contender func(round int) *exec.Cmd

func (s site) gitStatus(int) *exec.Cmd { return s.command("", "git", "status") }

// race runs a command and its yardstick in turn, once to warm the caches and then for each
// of the benchmark's rounds. It reports their medians, and the command's largest memory.
func (s site) race(command contender, yardstick string, measure func(round int) time.Duration) {
	var own, theirs []time.Duration
	s.time(command(-1))
	measure(-1)
	for round := 0; s.Loop(); round++ {
		own, theirs = append(own, s.time(command(round))), append(theirs, measure(round))
	}
	s.ReportMetric(0, "ns/op")
	s.ReportMetric(median(own).Seconds()*1000, "ms")
	s.ReportMetric(median(theirs).Seconds()*1000, "ms-"+yardstick)
	s.ReportMetric(float64(median(own))/float64(median(theirs)), "times")
	s.ReportMetric(s.peak(command(len(own))), "MB")
}

// against is race with another command as the yardstick.
func (s site) against(command contender, yardstick string, other contender) {
	s.race(command, yardstick, func(round int) time.Duration { return s.time(other(round)) })
}

func (s site) time(cmd *exec.Cmd) time.Duration {
	s.Helper()
	began := time.Now()
	out, err := cmd.CombinedOutput()
	took := time.Since(began)
	if err != nil || strings.HasPrefix(string(out), "baton: cannot") {
		s.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
	return took
}

// peak returns a command's largest resident size in megabytes, or 0 without GNU time. This
// process cannot ask for itself: a child's figure starts at the size of its parent.
func (s site) peak(cmd *exec.Cmd) float64 {
	report := s.TempDir() + "/peak"
	timed := exec.CommandContext(s.Context(), "/usr/bin/time", append([]string{"-f", "%M", "-o", report}, cmd.Args...)...)
	timed.Dir, timed.Env, timed.Stdin = cmd.Dir, cmd.Env, cmd.Stdin
	_ = timed.Run() // then there is no report
	data, _ := os.ReadFile(report)
	kilobytes, _ := strconv.ParseFloat(strings.TrimSpace(string(data)), 64)
	return kilobytes * 1024 / 1e6
}

func median[T cmp.Ordered](list []T) T { return slices.Sorted(slices.Values(list))[len(list)/2] }
