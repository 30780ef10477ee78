package envelope

import (
	"bytes"
	"slices"

	"github.com/baton/baton/internal/core/secret"
)

// Concealed returns valid contents without the known secrets in their items. An entry that held one gets a new id.
func (c Contents) Concealed(known *secret.Known) Contents {
	c.Items = slices.Clone(c.Items)
	changed := false
	for i, it := range c.Items {
		c.Items[i].Body, c.Items[i].Reason = known.MaskJSON(it.Body), known.Mask(it.Reason)
		changed = changed || !bytes.Equal(c.Items[i].Body, it.Body)
	}
	if !changed {
		return c
	}
	return c.normalized()
}
