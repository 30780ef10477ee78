package handing

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/source"
)

// chooseSession asks the person at the terminal.
func (a Commands) chooseSession(list []source.Session) (int, error) {
	a.Out.Say("several sessions are recent here:")
	fmt.Fprint(os.Stderr, render.Sessions(list, true))
	in := bufio.NewScanner(os.Stdin)
	fmt.Fprint(os.Stderr, "Hand over which? [1] ")
	for in.Scan() {
		answer := strings.TrimSpace(in.Text())
		if answer == "" {
			return 0, nil
		}
		if answer == "q" {
			break
		}
		n, _ := strconv.Atoi(answer) // out of range if it is no number
		if n >= 1 && n <= len(list) {
			return n - 1, nil
		}
		fmt.Fprintf(os.Stderr, "A number from 1 to %d, or q to quit: ", len(list))
	}
	return 0, errors.New("no session was chosen, so nothing was handed over")
}
