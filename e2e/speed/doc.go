// Package speed times whole baton processes, each in turn with a yardstick. It has only
// benchmarks, which make bench runs; docs/performance.md gives the method and the figures.
package speed
