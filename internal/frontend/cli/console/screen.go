package console

import (
	"os"

	"golang.org/x/term"

	"github.com/baton/baton/internal/frontend/render/screen"
)

// Screen returns the screen of standard output.
func (o *Output) Screen() screen.Screen { return o.screenOf(os.Stdout) }

// PromptScreen returns the screen on which questions are asked.
func (o *Output) PromptScreen() screen.Screen { return o.screenOf(os.Stderr) }

// screenOf has colour unless NO_COLOR is set, or the terminal does not take it.
func (o *Output) screenOf(f *os.File) screen.Screen {
	s := screen.Screen{Mask: o.mask}
	if IsTerminal(f) {
		s.Columns, _, _ = term.GetSize(int(f.Fd())) // it is 0 if it is not known
		s.Color = os.Getenv("NO_COLOR") == "" && takesEscapes(f)
	}
	return s
}
