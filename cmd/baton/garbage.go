package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// How far the heap may grow between two collections of garbage: by this many bytes, but
// within these percentages of what is live. The lower one is Go's default.
const (
	slack        = 48 << 20
	leastPercent = 100
	mostPercent  = 400
)

// collectLessOften spares a small heap most collections, and leaves a large one as it is. A quick call
// then ends before the first, and a reading of many sessions takes a sixth less time. GOGC overrides it.
func collectLessOften() {
	if os.Getenv("GOGC") == "" {
		setPace(mostPercent)
	}
}

// setPace holds until the next collection, which sets the pace anew.
func setPace(percent int) {
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new([64]byte), func(struct{}) { setPace(paceFor(liveHeap())) }, struct{}{})
}

func paceFor(live uint64) int {
	return int(min(max(100*slack/max(live, 1), leastPercent), mostPercent))
}

func liveHeap() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
