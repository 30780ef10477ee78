//go:build agents

package agents

import (
	"bufio"
	"cmp"
	"context"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestAHookedSessionAppearsOnAnOpenPage(t *testing.T) {
	w := newHookedShop(t, "claude")
	ui := w.command(t.Context(), "baton", "ui", "--no-open")
	printed, err := ui.StdoutPipe()
	w.must(err)
	w.must(ui.Start())
	t.Cleanup(func() { _ = ui.Wait() })
	link, err := bufio.NewReader(printed).ReadString('\n')
	w.must(err)

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.NoSandbox,
		chromedp.ExecPath(cmp.Or(os.Getenv("BATON_CHROMIUM"), "chromium")),
		chromedp.NoInheritEnv, chromedp.Env("HOME="+scratchDir(t), "PATH="+os.Getenv("PATH")),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	defer stop()
	tab, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	_, err = chromedp.Run(tab, chromedp.NavigateResponse(strings.TrimSpace(link)))
	w.must(err)
	await := func(phrases ...string) {
		t.Helper()
		var shown string
		for _, phrase := range phrases {
			if !eventually(func() bool {
				shown, _ = chromedp.Run(tab, chromedp.Evaluate[string](`document.getElementById("main").textContent`))
				return strings.Contains(shown, phrase)
			}) {
				t.Fatalf("the page never shows %q:\n%s", phrase, shown)
			}
		}
	}
	await("No agent has worked here")

	const request, answer = "Make the cart faster.", "The tax is worked out twice."
	claude := drivers()["claude"]
	claude.ask(w, request, claude.shell("echo cart >cart.js"), reply{text: answer})
	await(request, answer, "cart.js")
}
