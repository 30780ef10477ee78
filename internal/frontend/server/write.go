package server

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/hosting/replica"
)

const (
	keyHeader = "Idempotency-Key"
	// replyLife is how long the reply to a request with a key is kept.
	replyLife = 24 * time.Hour
)

// write answers within the project's turn. The reply to a request with a key is committed
// with its events, so whatever fails, a repeat is either replayed or the first to count.
func (c *call) write(ctx context.Context) (reply hub.Reply) {
	request, err := c.request()
	if err != nil {
		return c.failure(err)
	}
	if request != "" {
		if _, twice := c.underway.LoadOrStore(request, true); twice {
			return c.failure(hub.ErrInProgress)
		}
		defer c.underway.Delete(request)
	}
	err = c.replica.Take(ctx, c.caller.project, request, func(t *replica.Turn) (err error) {
		if request != "" {
			var found bool
			if reply, found, err = t.Hub.Reply(time.Now()); err != nil {
				return err
			} else if found {
				return c.checkReplay(reply)
			}
		}
		c.turn = t
		if reply, err = c.answer(ctx); reply.Status >= http.StatusInternalServerError {
			return err
		}
		if request == "" {
			return nil
		}
		reply.Fingerprint = c.fingerprint()
		return t.Hub.KeepReply(reply, time.Now().Add(replyLife))
	})
	if err != nil {
		return c.failure(err)
	}
	return reply
}

// request names the request by its project, its caller and its key, if it has a key.
func (c *call) request() (string, error) {
	keys := c.r.Header.Values(keyHeader)
	if len(keys) == 0 {
		return "", nil
	}
	key := strings.TrimSuffix(strings.TrimPrefix(keys[0], `"`), `"`)
	if len(keys) > 1 || key == "" || len(key) > 255 {
		return "", invalid("an " + keyHeader + " is given once, and is 1 to 255 characters; use a UUID")
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(c.caller.project.ID+"\n"+c.caller.id+"\n"+key))), nil
}

func (c *call) fingerprint() string {
	return fmt.Sprintf("%x", sha256.Sum256(append([]byte(c.r.URL.RequestURI()+"\n"), c.body...)))
}

func (c *call) checkReplay(kept hub.Reply) error {
	switch {
	case kept.Fingerprint != c.fingerprint():
		return problem{http.StatusUnprocessableEntity, "key-reused", "this " + keyHeader + " was used for another request; give each its own"}
	case len(kept.Body) == 0:
		return problem{http.StatusGone, "erased", fmt.Sprintf("this request was answered with status %d, and a redaction has since erased the reply; look the result up", kept.Status)}
	}
	c.w.Header().Set("Idempotent-Replayed", "true")
	return nil
}
