package engines

import (
	"context"
	"log/slog"
	"net"
	"os"
	"testing"

	"go.temporal.io/sdk/client"
)

func startTemporal(t *testing.T) (c client.Client, address string) {
	address = freeAddress(t)
	ip, port, err := net.SplitHostPort(address)
	check(t, err)
	// With no web UI there is no check for a newer version either.
	start(t, newPlace(t, "TEMPORAL_VERSION_CHECK_DISABLED=1").command(t, program(t, "BATON_TEMPORAL"),
		"server", "start-dev", "--headless", "--ip", ip, "--port", port))
	eventually(t, "Temporal answers", func() bool {
		c, err = client.DialContext(t.Context(), client.Options{HostPort: address, Logger: slog.New(slog.DiscardHandler)})
		return err == nil
	})
	t.Cleanup(c.Close)
	return c, address
}

func TestTemporal(t *testing.T) {
	c, address := startTemporal(t)
	self, err := os.Executable()
	check(t, err)
	for _, s := range scenes {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			b := newBank(t, s)
			p := newPlace(t, "BANK="+b.url, "WORKER_TEMPORAL="+address, "WORKER_QUEUE="+s.name)
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			run, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: s.name}, refundWorkflow, order{key, s.guarded})
			check(t, err)

			b.kill(t, start(t, p.command(t, self)))
			start(t, p.command(t, self))
			var result string
			check(t, run.Get(ctx, &result))
			b.judge(t, result)
			b.judgeLedger(t, p)
		})
	}
}
