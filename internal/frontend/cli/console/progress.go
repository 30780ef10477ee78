package console

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/baton/baton/internal/frontend/render/screen"
)

const (
	progressDelay    = 400 * time.Millisecond // work that ends sooner shows no progress
	progressInterval = 100 * time.Millisecond
	defaultColumns   = 80
)

// Progress shows how far some work has come, if it is slow and standard error is a terminal.
func (o *Output) Progress(done, total int64) {
	now := time.Now()
	if o.nextProgress.IsZero() {
		o.nextProgress = now.Add(progressDelay)
	}
	if now.After(o.nextProgress) && total > 0 && IsTerminal(os.Stderr) {
		o.ShowLine(fmt.Sprintf("baton: working, %3d%%", done*100/total))
		o.nextProgress = now.Add(progressInterval)
	}
}

// ShowLine replaces the status line with s, which is cut so that it does not wrap.
func (o *Output) ShowLine(s string) {
	o.ClearLine()
	columns, _, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil || columns == 0 {
		columns = defaultColumns
	}
	s = screen.Cut(s, columns-1)
	o.lineWidth = screen.Width(s)
	fmt.Fprint(os.Stderr, s)
}

// ClearLine erases the status line, if one is shown.
func (o *Output) ClearLine() {
	if o.lineWidth > 0 {
		fmt.Fprintf(os.Stderr, "\r%*s\r", o.lineWidth, "")
		o.lineWidth = 0
	}
}
