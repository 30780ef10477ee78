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

// A cost is the time that something took. That of the processor is for all cores, and includes child processes.
// It varies far less on a busy machine.
type cost struct{ wall, cpu time.Duration }

// race runs a command and its yardstick in turn, once to warm the caches and then for each of the benchmark's
// rounds. It reports their medians and the command's largest memory, and returns the multiple of the yardstick.
func (s site) race(command contender, yardstick string, measure func(round int) cost) multiple {
	var ownCosts, theirCosts []cost
	s.time(command(-1))
	measure(-1)
	for round := 0; s.Loop(); round++ {
		ownCosts = append(ownCosts, s.time(command(round)))
		theirCosts = append(theirCosts, measure(round))
	}
	own, theirs := medianCost(ownCosts), medianCost(theirCosts)
	times := multiple{wall: float64(own.wall) / float64(theirs.wall)}
	s.ReportMetric(0, "ns/op")
	s.ReportMetric(own.wall.Seconds()*1000, "ms")
	s.ReportMetric(theirs.wall.Seconds()*1000, "ms-"+yardstick)
	s.ReportMetric(times.wall, "times")
	if theirs.cpu > 0 {
		times.cpu = float64(own.cpu) / float64(theirs.cpu)
		s.ReportMetric(own.cpu.Seconds()*1000, "cpu-ms")
		s.ReportMetric(times.cpu, "cpu-times")
	}
	s.ReportMetric(s.peak(command(len(ownCosts))), "MB")
	return times
}

// A multiple is one cost divided by another.
type multiple struct{ wall, cpu float64 }

// against is race with another command as the yardstick.
func (s site) against(command contender, yardstick string, other contender) multiple {
	return s.race(command, yardstick, func(round int) cost { return s.time(other(round)) })
}

func (s site) time(cmd *exec.Cmd) cost {
	s.Helper()
	began := time.Now()
	out, err := cmd.CombinedOutput()
	took := time.Since(began)
	if err != nil || strings.HasPrefix(string(out), "baton: cannot") {
		s.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
	return cost{took, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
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

func medianCost(list []cost) cost {
	var wall, cpu []time.Duration
	for _, c := range list {
		wall, cpu = append(wall, c.wall), append(cpu, c.cpu)
	}
	return cost{median(wall), median(cpu)}
}
