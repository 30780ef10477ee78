package server

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// limits holds a bucket for each recent caller, of two seconds' requests.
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
	if now.Sub(l.swept) > time.Minute { // a full bucket is as good as none
		maps.DeleteFunc(l.buckets, func(_ string, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(b.Burst()) })
		l.swept = now
	}
	if l.buckets[caller] == nil {
		l.buckets[caller] = rate.NewLimiter(rate.Limit(l.perSecond), 2*l.perSecond)
	}
	return l.buckets[caller].AllowN(now, 1)
}
