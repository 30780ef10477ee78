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

// write answers a request while it has the project's turn to write. The reply to a request with
// an Idempotency-Key is committed together with its events. So whatever fails, a repeat either
// gets the stored reply or is the first to take effect.
func (c *call) write(ctx context.Context) hub.Reply {
	id, err := c.requestID()
	if err != nil {
		return c.failure(err)
	}
	if id != "" {
		if _, twice := c.underway.LoadOrStore(id, true); twice {
			return c.failure(hub.ErrInProgress)
		}
		defer c.underway.Delete(id)
	}
	var reply hub.Reply
	err = c.replica.Take(ctx, c.caller.project, id, func(t *replica.Turn) (err error) {
		reply, err = c.answerInTurn(ctx, t, id != "")
		return err
	})
	if err != nil {
		return c.failure(err)
	}
	return reply
}

// answerInTurn returns an error only if the turn must not be committed. A refusal is a reply
// like any other, and is stored if the request has a key.
func (c *call) answerInTurn(ctx context.Context, t *replica.Turn, hasKey bool) (hub.Reply, error) {
	if hasKey {
		stored, found, err := t.Hub.Reply(time.Now())
		if err != nil {
			return hub.Reply{}, err
		}
		if found {
			return stored, c.checkReplay(stored)
		}
	}
	c.turn = t
	reply, err := c.answer(ctx)
	if reply.Status >= http.StatusInternalServerError {
		return reply, err
	}
	if !hasKey {
		return reply, nil
	}
	reply.Fingerprint = c.fingerprint()
	return reply, t.Hub.KeepReply(reply, time.Now().Add(replyLife))
}

// requestID identifies the request by its project, its caller and its key. It is "" without a key.
func (c *call) requestID() (string, error) {
	keys := c.r.Header.Values(keyHeader)
	if len(keys) == 0 {
		return "", nil
	}
	key := strings.TrimSuffix(strings.TrimPrefix(keys[0], `"`), `"`)
	if len(keys) > 1 || key == "" || len(key) > 255 {
		return "", invalid("an " + keyHeader + " must be given once, and have 1 to 255 characters; use a UUID")
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(c.caller.project.ID+"\n"+c.caller.id+"\n"+key))), nil
}

func (c *call) fingerprint() string {
	return fmt.Sprintf("%x", sha256.Sum256(append([]byte(c.r.URL.RequestURI()+"\n"), c.body...)))
}

// checkReplay checks that a stored reply can answer this request, and marks the response as a replay.
func (c *call) checkReplay(kept hub.Reply) error {
	switch {
	case kept.Fingerprint != c.fingerprint():
		return problem{http.StatusUnprocessableEntity, "key-reused",
			"this " + keyHeader + " was used for another request; give each its own"}
	case len(kept.Body) == 0:
		return problem{http.StatusGone, "erased", fmt.Sprintf(
			"this request was answered with status %d, and a redaction has since erased the reply; look the result up",
			kept.Status)}
	}
	c.w.Header().Set("Idempotent-Replayed", "true")
	return nil
}
