package handing

import (
	"errors"
	"io"
	"time"

	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/frontend/render/screen"
	"github.com/baton/baton/internal/ops/source"
)

// chooseSession asks the person at the terminal.
func (a Commands) chooseSession(list []source.Session) (int, error) {
	a.Out.Say("several sessions are recent here")
	var rows [][]screen.Cell
	for _, s := range list {
		rows = append(rows, render.SessionRow(a.Out.PromptScreen(), "", s, time.Now()))
	}
	chosen, err := a.Out.Pick("Hand over which? ", rows)
	if errors.Is(err, io.EOF) {
		return 0, errors.New("no session was chosen, so nothing was handed over")
	}
	return chosen, err
}
