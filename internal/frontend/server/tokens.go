package server

import (
	"cmp"
	"context"
	"time"

	"github.com/baton/baton/internal/hosting/hub"
)

type grant struct {
	Name string `json:"name"`
	Role string `json:"role"`
	Days int    `json:"days,omitzero"`
}

func listTokens(ctx context.Context, c *call, _ none) (page[hub.Token], error) {
	list, err := c.hub.Tokens(ctx, c.caller.project)
	if err != nil {
		return page[hub.Token]{}, err
	}
	return pageOf(c, list, func(t hub.Token) string { return t.ID })
}

func createToken(ctx context.Context, c *call, in grant) (hub.Token, error) {
	days := cmp.Or(in.Days, hub.DefaultDays)
	return c.hub.CreateToken(ctx, c.caller.project, in.Name, hub.Role(in.Role), time.Now(), days)
}

func revokeToken(ctx context.Context, c *call, _ none) (hub.Token, error) {
	t, err := c.hub.RevokeToken(ctx, c.caller.project, c.r.PathValue("id"))
	if err != nil {
		return t, err
	}
	return t, c.config.Journal.Sync(ctx, c.hub, t.Project, hub.Note{Token: t.ID})
}
