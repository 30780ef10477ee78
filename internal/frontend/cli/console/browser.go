package console

import (
	"os"
	"os/exec"
	"runtime"

	"github.com/baton/baton/internal/sys/batchfile"
)

// OpenBrowser tries to open url in the user's browser. It neither waits nor reports a
// failure, so the caller should also print the link.
func OpenBrowser(url string) {
	browser := os.Getenv("BROWSER")
	hasDisplay := os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
	var cmd *exec.Cmd
	switch {
	case browser != "":
		cmd = exec.Command(browser, url)
	case runtime.GOOS == "darwin":
		cmd = exec.Command("open", url)
	case runtime.GOOS == "windows":
		cmd = exec.Command("rundll32", "url.dll,FileProtocolHandler", url)
	case hasDisplay: // without one, xdg-open would start a browser in the terminal
		cmd = exec.Command("xdg-open", url)
	default:
		return
	}
	batchfile.Adapt(cmd)
	go func() { _ = cmd.Run() }()
}
