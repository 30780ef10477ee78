//go:build browser

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// A browser is a headless Chromium with one tab. Whatever its console says fails the
// test, such as a script's error or a breach of the policy, but for a refused request.
type browser struct {
	*testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	program, err := exec.LookPath(cmp.Or(os.Getenv("BATON_CHROMIUM"), "chromium"))
	if err != nil {
		t.Fatalf("%v; make test-browser installs it, or set BATON_CHROMIUM", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.NoInheritEnv, chromedp.Env("HOME="+t.TempDir(), "PATH="+os.Getenv("PATH"), "TZ=UTC"),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var console sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		stop()
		console.Wait()
	})
	messages := chromedp.Console(ctx)
	console.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.Source != "network" && m.Type != "debug" {
				t.Errorf("the console says: %v", m)
			}
		}
	})
	return browser{t, ctx}
}

func run[T any](b browser, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func do[T any](b browser, action chromedp.Action[T]) T {
	b.Helper()
	v, err := run(b, action)
	if err != nil {
		b.Fatal(err)
	}
	return v
}

// visit loads a page, and returns its status.
func (b browser) visit(url string) int {
	b.Helper()
	return int(do(b, chromedp.NavigateResponse(url)).Status)
}

// open loads a project's page, and waits for its script.
func (b browser) open(url string) {
	b.Helper()
	if status := b.visit(url); status != 200 {
		b.Fatalf("%s has the status %d: %s", url, status, b.text("body"))
	}
	b.await("html[data-pulse=on]")
}

// until waits for a JavaScript expression to be true, across any loading of pages.
func (b browser) until(expression string, args ...any) {
	b.Helper()
	expression = fmt.Sprintf(expression, args...)
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(25 * time.Millisecond) {
		if ok, _ := run(b, chromedp.Evaluate[bool]("Boolean("+expression+")")); ok {
			return
		}
		if time.Now().After(deadline) {
			b.Fatalf("never true: %s\nThe page says:\n%s", expression, b.text("body"))
		}
	}
}

// await waits for an element that has all the phrases, and none of those that start with "!".
func (b browser) await(selector string, phrases ...string) {
	b.Helper()
	tests := []string{"true"}
	for _, phrase := range phrases {
		phrase, absent := strings.CutPrefix(phrase, "!")
		tests = append(tests, fmt.Sprintf("e.textContent.includes(%q) === %v", phrase, !absent))
	}
	b.until("[...document.querySelectorAll(%q)].some(e => %s)", selector, strings.Join(tests, " && "))
}

func (b browser) text(selector string) string {
	b.Helper()
	return do(b, chromedp.Evaluate[string](fmt.Sprintf("document.querySelector(%q).textContent", selector)))
}

func (b browser) count(selector string) int {
	b.Helper()
	return do(b, chromedp.Evaluate[int](fmt.Sprintf("document.querySelectorAll(%q).length", selector)))
}

// press sends each key with its text, as a keyboard does. [chromedp.KeyEvent] sends the text
// apart, and so types it even where the page has used the key.
func (b browser) press(keys string, options ...chromedp.KeyOption) {
	b.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		events[0].Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{events[0], events[len(events)-1]} {
			for _, option := range options {
				option(event)
			}
			if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// become sets the size of the screen, and the scheme of its colours: light or dark.
func (b browser) become(width, height int64, scheme string) {
	b.Helper()
	do(b, chromedp.EmulateViewport(width, height))
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		b.Fatal(err)
	}
}

// ui starts baton ui as a person, and returns the link that it printed and the folder of its pages.
func (c checkout) ui() (link, pages string) {
	link = strings.TrimSpace(c.terminal("ui", "--no-open").answer("\n", ""))
	pages, _, _ = strings.Cut(link, "?")
	return link, pages
}
