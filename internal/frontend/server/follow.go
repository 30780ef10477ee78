package server

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/baton/baton/internal/hosting/replica"
)

// keepFollowing keeps the journal and the database in step, in the background. The function that
// it returns ends that, and takes a last copy of what other replicas have noted.
func (s *Server) keepFollowing(ctx context.Context) (stop func()) {
	ctx = context.WithoutCancel(ctx)
	running, cancel := context.WithCancel(ctx)
	var wg sync.WaitGroup
	wg.Go(func() { s.followUntilDone(running) })
	return func() {
		cancel()
		wg.Wait()
		if _, err := s.replica.Follow(ctx); err != nil {
			s.config.Log.Warn("the journal may lack the latest writes of other replicas", "error", err)
		}
	}
}

// followUntilDone logs only the first of a run of failures.
func (s *Server) followUntilDone(ctx context.Context) {
	failing := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(replica.FollowInterval):
		}
		err := s.follow(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.config.Log.Warn("the journal cannot follow the database; trying on", "error", err)
		}
		failing = err != nil
	}
}

func (s *Server) follow(ctx context.Context) error {
	projects, err := s.replica.Follow(ctx)
	for _, p := range projects {
		err = errors.Join(err, s.replica.Refresh(ctx, p))
	}
	return err
}
