package baton_test

import (
	"context"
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
	entry, _, err := ledger.Add(ctx, baton.Draft{Content: baton.Content{
		Kind: "decision", Text: "Fix it in the query", Why: "no new service",
	}})
	fmt.Println(entry.Status, entry.Authority, err)

	found, err := ledger.Search(ctx, "why not another service?", baton.Filter{})
	fmt.Println(found[0].Text, err)
	// Output:
	// proposed agent <nil>
	// Fix it in the query <nil>
}
