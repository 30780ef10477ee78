package web

import (
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/view"
)

// A graph is the entries around one, each above what it replaces or rests on. Sizes are in pixels.
type graph struct {
	Width, Height int
	Nodes         []node
	Edges         []edge
	Cut           bool // there are more than it shows
}

type node struct {
	view.Link
	Focus     bool
	X, Y, row int
}

type edge struct {
	Label, Class, Path string
	X, Y               int // of the label
	from, to           int
}

const (
	maxNodes    = 24
	maxBranches = 4 // new nodes from one list of links
	nodeWidth   = 250
	nodeHeight  = 88
	gapX        = 20
	gapY        = 52
	bow         = 44 // how far an edge around the right side curves out
)

// drawGraph follows replacements both ways and premises downward. Of what rests on an
// entry it takes only those that rest on the focus.
func drawGraph(focus query.Detail, show func(id string) (query.Detail, error)) (g graph, err error) {
	self := view.Link{ID: focus.ID, Ref: focus.Ref, Kind: focus.Kind, Text: focus.Text, Status: focus.Status}
	g.Nodes = []node{{Link: self, Focus: true}}
	g.follow(0, focus)
	g.join(0, focus.Dependents, false, edge{Label: "rests on", Class: "premise"})
	for i := 1; i < len(g.Nodes); i++ {
		if !slices.Contains(view.Kinds(), g.Nodes[i].Kind) {
			continue
		}
		d, err := show(g.Nodes[i].ID)
		if err != nil && !errors.Is(err, ops.ErrRefused) {
			return g, err
		}
		g.follow(i, d)
	}
	g.place()
	return g, nil
}

// follow adds the links of d, which is the entry of node i.
func (g *graph) follow(i int, d query.Detail) {
	var asked []view.Link
	for _, c := range d.Challenges {
		if c.Target != nil {
			asked = append(asked, *c.Target)
		}
	}
	// Each run adds a receipt, and only the one that gives the standing is drawn.
	evidence := slices.DeleteFunc(slices.Clone(d.Evidence), func(l view.Link) bool {
		return l.Kind == "receipt" && d.Receipt != nil && l.ID != d.Receipt.ID
	})
	replaces := edge{Label: "replaces"}
	would := edge{Label: "would replace", Class: "asked"}
	g.join(i, d.Supersedes, true, replaces)
	g.join(i, d.SupersededBy, false, replaces)
	g.join(i, asked, true, would)
	g.join(i, d.Rivals, false, would)
	g.join(i, d.Because, true, edge{Label: "rests on", Class: "premise"})
	g.join(i, evidence, true, edge{Label: "evidence", Class: "premise"})
}

// join adds an edge like e between node i and each of links, from i if down is set.
func (g *graph) join(i int, links []view.Link, down bool, e edge) {
	for n, l := range links {
		j := slices.IndexFunc(g.Nodes, func(n node) bool { return n.ID == l.ID })
		if j < 0 && (n >= maxBranches || len(g.Nodes) == maxNodes) {
			g.Cut = true
			continue
		}
		if j < 0 {
			j = len(g.Nodes)
			g.Nodes = append(g.Nodes, node{Link: l})
		}
		e.from, e.to = j, i
		if down {
			e.from, e.to = i, j
		}
		if !slices.Contains(g.Edges, e) {
			g.Edges = append(g.Edges, e)
		}
	}
}

// place gives each node a row below all that point to it, ignoring edges that close a cycle.
func (g *graph) place() {
	var order []int // each node after those that point to it
	seen := map[int]bool{}
	var visit func(int)
	visit = func(i int) {
		if seen[i] {
			return
		}
		seen[i] = true
		for _, e := range g.Edges {
			if e.to != i {
				continue
			}
			visit(e.from)
			if slices.Contains(order, e.from) {
				g.Nodes[i].row = max(g.Nodes[i].row, g.Nodes[e.from].row+1)
			}
		}
		order = append(order, i)
	}
	rows, widest := map[int][]int{}, 0
	for i := range g.Nodes {
		visit(i)
		row := g.Nodes[i].row
		rows[row] = append(rows[row], i)
		widest = max(widest, len(rows[row]))
	}
	g.Width = widest*(nodeWidth+gapX) - gapX
	g.Height = len(rows)*(nodeHeight+gapY) - gapY
	for row, members := range rows {
		for k, i := range members {
			g.Nodes[i].X = (widest - len(members) + 2*k) * (nodeWidth + gapX) / 2 // each row is centred
			g.Nodes[i].Y = row * (nodeHeight + gapY)
		}
	}
	g.route()
}

// route draws an edge to the next row straight down, and any other around the right side.
func (g *graph) route() {
	side := g.Width
	for i, e := range g.Edges {
		from, to := g.Nodes[e.from], g.Nodes[e.to]
		if to.row == from.row+1 {
			x1, y1 := from.X+nodeWidth/2, from.Y+nodeHeight
			x2, y2 := to.X+nodeWidth/2, to.Y
			e.X, e.Y = (x1+x2)/2, (y1+y2)/2
			e.Path = fmt.Sprintf("M%d %d C%d %d %d %d %d %d v6", x1, y1, x1, e.Y+8, x2, e.Y-8, x2, y2-8)
		} else {
			y1, y2 := from.Y+nodeHeight/2, to.Y+nodeHeight/2
			e.X, e.Y = side+bow, (y1+y2)/2
			e.Path = fmt.Sprintf("M%d %d H%d C%d %d %d %d %d %d H%d",
				from.X+nodeWidth, y1, side, side+bow*4/3, y1, side+bow*4/3, y2, side+8, y2, to.X+nodeWidth+2)
			g.Width = side + 2*bow
		}
		g.Edges[i] = e
	}
}
