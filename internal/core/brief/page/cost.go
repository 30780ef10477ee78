package page

// A Cost is room on the page, by both measures.
type Cost struct{ Tokens, Bytes float64 }

func costOf(s string) Cost { return Cost{Estimate(s), float64(len(s))} }

func (c Cost) plus(d Cost) Cost { return Cost{c.Tokens + d.Tokens, c.Bytes + d.Bytes} }

func (c Cost) times(f float64) Cost { return Cost{c.Tokens * f, c.Bytes * f} }

func (c Cost) minus(d Cost) Cost { return c.plus(d.times(-1)) }

func (c Cost) within(limit Cost) bool { return c.Tokens <= limit.Tokens && c.Bytes <= limit.Bytes }

// shareOf returns the part of a budget that c takes, by the tighter measure.
func (c Cost) shareOf(budget Cost) float64 { return max(c.Tokens/budget.Tokens, c.Bytes/budget.Bytes) }
