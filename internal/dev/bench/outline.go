package bench

import (
	"cmp"
	"slices"
)

// An outline is all that a handoff could say, from which fit chooses. Lists of
// its pieces share the budget by weight, and room that one leaves goes to the others.
type outline struct {
	size   func(string) int // in tokens
	pieces []*piece         // in the order of the handoff
	bids   []bid
}

// A piece is a bit of text, which is kept only with the piece that it stands under.
type piece struct {
	text  string
	under *piece
	kept  bool
}

// A bid asks room for a piece. Its rank is the tokens of its list up to there, over the list's weight.
type bid struct {
	piece *piece
	rank  float64
}

// add puts texts at the end of the outline. None is kept until it, or a piece under it, is offered.
func (o *outline) add(under *piece, texts ...string) []*piece {
	var added []*piece
	for _, text := range texts {
		added = append(added, &piece{text: text, under: under})
	}
	o.pieces = append(o.pieces, added...)
	return added
}

func (o *outline) heading(text string) *piece { return o.add(nil, text)[0] }

// offer enters a list of pieces, the most wanted first.
func (o *outline) offer(weight float64, list []*piece) {
	tokens := 0
	for _, p := range list {
		tokens += o.size(p.text)
		o.bids = append(o.bids, bid{p, float64(tokens) / weight})
	}
}

// fit returns the texts of the lowest bids that budget has room for.
func (o *outline) fit(budget int) []string {
	slices.SortStableFunc(o.bids, func(a, b bid) int { return cmp.Compare(a.rank, b.rank) })
	for _, b := range o.bids {
		cost := 0
		for p := b.piece; p != nil && !p.kept; p = p.under {
			cost += o.size(p.text)
		}
		if cost > budget {
			continue
		}
		budget -= cost
		for p := b.piece; p != nil; p = p.under {
			p.kept = true
		}
	}
	var texts []string
	for _, p := range o.pieces {
		if p.kept {
			texts = append(texts, p.text)
		}
	}
	return texts
}
