package console

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/term"
)

const (
	progressDelay    = 400 * time.Millisecond // work that ends sooner shows no progress
	progressInterval = 100 * time.Millisecond
	defaultColumns   = 80
	firstWideRune    = 0x1100 // no character before this one takes two columns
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
	for i, r := range s {
		width := 1
		if r >= firstWideRune {
			width = 2
		}
		if o.lineWidth+width >= columns {
			s = s[:i]
			break
		}
		o.lineWidth += width
	}
	fmt.Fprint(os.Stderr, s)
}

// ClearLine erases the status line, if one is shown.
func (o *Output) ClearLine() {
	if o.lineWidth > 0 {
		fmt.Fprintf(os.Stderr, "\r%*s\r", o.lineWidth, "")
		o.lineWidth = 0
	}
}
