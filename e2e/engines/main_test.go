package engines

import (
	"log"
	"os"
	"testing"

	"github.com/baton/baton/e2e/internal/isolate"
)

func TestMain(m *testing.M) {
	if queue := os.Getenv("WORKER_QUEUE"); queue != "" {
		work(queue)
	}
	// The Restate server looks for a newer release when it starts, and no setting stops that.
	status, err := isolate.Run(m)
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(status)
}
