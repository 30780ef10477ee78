package engines

import (
	"context"
	"errors"
	"log"
	"os"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/baton/baton"
)

// work makes this program a Temporal worker.
func work(queue string) {
	c, err := client.Dial(client.Options{HostPort: os.Getenv("WORKER_TEMPORAL")})
	if err != nil {
		log.Fatal(err)
	}
	worker.SetStickyWorkflowCacheSize(0) // or the server would wait for the dead worker twice
	w := worker.New(c, queue, worker.Options{})
	w.RegisterWorkflow(refundWorkflow)
	w.RegisterActivity(refund)
	log.Fatal(w.Run(nil))
}

func refundWorkflow(ctx workflow.Context, o order) (result string, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: 10 * time.Second})
	err = workflow.ExecuteActivity(ctx, refund, o).Get(ctx, &result)
	return result, err
}

func refund(ctx context.Context, o order) (string, error) {
	act := transfer
	if o.Guarded {
		act = transferOnce
	}
	result, err := act(ctx, o.Key)
	if err == nil {
		err = reach(ctx, "returned")
	}
	return result, err
}

func transferOnce(ctx context.Context, key string) (string, error) {
	ledger, err := baton.Open(ctx, baton.Options{})
	if err != nil {
		return "", err
	}
	attempt, err := ledger.Once(ctx, baton.Effect{Key: key, Probe: findTransfer}, transfer)
	switch {
	case errors.Is(err, baton.ErrRunning):
	case errors.Is(err, baton.ErrInDoubt):
		err = errors.Join(err, reach(ctx, "in-doubt"))
	case errors.Is(err, baton.ErrRefused):
		err = temporal.NewNonRetryableApplicationError("refused", "baton", err)
	}
	return attempt.Result, err
}

func transfer(ctx context.Context, key string) (string, error) {
	if err := reach(ctx, "begun"); err != nil {
		return "", err
	}
	result, err := call(ctx, "POST", os.Getenv("BANK")+"/transfers/"+key, "")
	if err != nil {
		return "", err
	}
	return result, reach(ctx, "acted")
}

func findTransfer(ctx context.Context, key string) (string, bool, error) {
	result, err := call(ctx, "GET", os.Getenv("BANK")+"/transfers/"+key, "")
	return result, result != "", err
}

func reach(ctx context.Context, point string) error {
	_, err := call(ctx, "POST", os.Getenv("BANK")+"/at/"+point, "")
	return err
}
