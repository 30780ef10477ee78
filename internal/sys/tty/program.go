package tty

import (
	"os"
	"strings"
	"sync"
	"time"
)

// A Program runs on a terminal of its own. Its methods may be called from any goroutine.
type Program struct {
	// Taken gets a value when the user presses [KeyName] while there is an offer.
	Taken chan struct{}
	// Ended is closed when the program has ended and the user's terminal is as it was. Status is then
	// its exit status, as a shell reports it.
	Ended  chan struct{}
	Status int

	input chan string // on its way to the program
	link  link

	mu       sync.Mutex // also held for each write to the user's terminal
	screen   screen
	keyboard keyboard
	stopped  bool
	over     bool // the terminal is no longer the program's
}

// Offer shows one line of plain text below the program, until the next call. With "" there is no offer, and
// [KeyName] goes to the program like any other key.
func (p *Program) Offer(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if line != p.screen.offer && !p.over {
		p.show(p.screen.setOffer(line))
		p.link.setSize(p.screen.programRows(), p.screen.cols)
	}
}

// Typed returns the latest messages that the user has typed, in order.
func (p *Program) Typed() []Message {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.keyboard.messages()
}

// Printed returns the end of the text that the program has printed since the last call, on one line.
func (p *Program) Printed() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.screen.shown.take()
}

// Paste gives the program text as if the user had pasted it. It never enters the text.
func (p *Program) Paste(text string) {
	p.mu.Lock()
	if p.screen.modes.changed[bracketedPaste] {
		text = pasteStart + text + pasteEnd
	} else {
		text = strings.ReplaceAll(text, "\n", " ")
	}
	p.mu.Unlock()
	list, _ := tokens(text)
	p.typed(list)
}

// Stop asks the program to end, has it killed if it does not, and waits.
func (p *Program) Stop() {
	p.mu.Lock()
	p.stopped = true
	p.mu.Unlock()
	p.link.terminate()
	<-p.Ended
}

// typed passes the user's input on to the program, but for the key that takes an offer.
func (p *Program) typed(list []string) {
	var passed strings.Builder
	p.mu.Lock()
	for _, token := range list {
		if !p.keyboard.follow(token, time.Now()) || p.screen.offer == "" {
			passed.WriteString(token)
			continue
		}
		select {
		case p.Taken <- struct{}{}:
		default: // it was pressed twice
		}
	}
	p.mu.Unlock()
	select {
	case p.input <- passed.String():
	case <-p.link.exited:
	}
}

// printed passes the program's output on to the user.
func (p *Program) printed(list []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.show(p.screen.print(list))
}

// leave takes back all that the program and the offer have done to the user's terminal.
func (p *Program) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.over = true
	p.show(p.screen.setOffer("") + p.screen.modes.undo())
	if p.stopped { // perhaps in the middle of a line, or of a frame
		p.show(saveCursor + scrollAll + restoreCursor + plainText + "\r\n\x1b[J")
	}
}

func (p *Program) show(output string) {
	_, _ = os.Stdout.WriteString(output) // a terminal that is gone sends SIGHUP
}
