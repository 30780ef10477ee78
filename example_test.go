package baton_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/baton/baton"
)

func Example() {
	dir, _ := os.MkdirTemp("", "shop")
	defer func() { _ = os.RemoveAll(dir) }()

	ctx := context.Background()
	ledger, err := baton.Open(ctx, baton.Options{Dir: dir, Env: []string{}, Client: "my-agent"})
	if err != nil {
		log.Print(err)
		return
	}
	entry, err := ledger.Add(ctx, baton.Draft{Content: baton.Content{
		Kind: "decision", Text: "Fix it in the query", Why: "no new service",
	}})
	fmt.Println(entry.Status, entry.Authority, err)

	found, err := ledger.Search(ctx, "why not another service?", baton.Filter{})
	fmt.Println(found[0].Text, err)
	// Output:
	// proposed agent <nil>
	// Fix it in the query <nil>
}

func ExampleLedger_Once() {
	dir, _ := os.MkdirTemp("", "shop")
	defer func() { _ = os.RemoveAll(dir) }()

	refund := func(_ context.Context, key string) (string, error) {
		fmt.Println("calling the bank with the key", key)
		return "transfer 5120", nil
	}
	ctx := context.Background()
	ledger, err := baton.Open(ctx, baton.Options{Dir: dir, Env: []string{}})
	if err != nil {
		log.Print(err)
		return
	}
	for range 2 { // as an engine would, if it never heard of the first
		attempt, err := ledger.Once(ctx, baton.Effect{Key: "refund-8841"}, refund)
		switch {
		case errors.Is(err, baton.ErrRunning), errors.Is(err, baton.ErrInDoubt):
			fmt.Println("ask again later:", err)
		case err != nil:
			fmt.Println("give up:", err)
		default:
			fmt.Printf("%s (ran: %t, whole: %t)\n", attempt.Result, attempt.Ran, attempt.Whole)
		}
	}
	// Output:
	// calling the bank with the key refund-8841
	// transfer 5120 (ran: true, whole: true)
	// transfer 5120 (ran: false, whole: true)
}
