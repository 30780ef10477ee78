package server

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// limits holds a token bucket for each recent caller. A bucket has room for two seconds of requests.
type limits struct {
	perSecond int
	mu        sync.Mutex
	buckets   map[string]*rate.Limiter
	swept     time.Time
}

func (l *limits) allow(caller string, now time.Time) bool {
	if l.perSecond <= 0 {
		return true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.buckets == nil {
		l.buckets = map[string]*rate.Limiter{}
	}
	if now.Sub(l.swept) > time.Minute {
		// A full bucket is the same as a new one, so it need not be kept.
		isFull := func(_ string, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(b.Burst()) }
		maps.DeleteFunc(l.buckets, isFull)
		l.swept = now
	}
	if l.buckets[caller] == nil {
		l.buckets[caller] = rate.NewLimiter(rate.Limit(l.perSecond), 2*l.perSecond)
	}
	return l.buckets[caller].AllowN(now, 1)
}
