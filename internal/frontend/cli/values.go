package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/values"
)

func (a app) memoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "memory",
		Short: "Carry out one command of Anthropic's memory tool",
		Long: `Carry out one command of Anthropic's memory tool: view, create, str_replace,
insert, delete or rename. The tool's input is read from standard input as JSON,
and its reply is printed. If the reply is an error, the exit status is 1.

Files are in /memories, and stay in this clone. Secrets are removed. baton search
finds them, baton log --key PATH lists a file's versions, and baton show prints one.`,
		Example: `  echo '{"command": "view", "path": "/memories"}' | baton memory
  echo '{"command": "create", "path": "/memories/db.md", "file_text": "Use the index"}' | baton memory`,
		Args: command.ArgCount(0, 0),
	}
	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		var call values.MemoryCommand
		if err := readObject("memory", &call); err != nil {
			return err
		}
		reply, err := values.Memory(ctx, l, call)
		if err != nil {
			return err
		}
		plain := reply.Content // a model must see a file exactly, to edit it
		if console.IsTerminal(os.Stdout) {
			plain = text.Plain(plain)
		}
		if err := a.Out.Print(reply, plain+"\n"); err != nil {
			return err
		}
		if reply.IsError {
			return command.QuietExit(command.Failed)
		}
		return nil
	})
	return cmd
}

type valueBatch struct {
	Operations []values.ValueOp `json:"operations"`
}

func (a app) valuesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "values",
		Short: "Get, list, put and delete the values that programs keep under keys",
		Long: `Get, list, put and delete the values that programs keep under keys.

A batch is read from standard input as JSON, and carried out whole or not at all.
A result for each operation is printed as JSON.

  get      key
  list     prefix, after, reverse, limit
  put      key, value; optionally keep (put only if the key is new), or
           expect (the version that the key must have, or "none")
  delete   key and optionally expect; or prefix

Values are text, and are stored exactly, except that secrets are removed. They stay
in this clone. "baton log --key KEY" lists a value's versions.`,
		Example: `  echo '{"operations": [{"op": "put", "key": "crawl/page", "value": "7"}]}' | baton values
  echo '{"operations": [{"op": "list", "prefix": "crawl/"}]}' | baton values`,
		Args: command.ArgCount(0, 0),
	}
	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		var batch valueBatch
		if err := readObject("values", &batch); err != nil {
			return err
		}
		results, err := values.Apply(ctx, l, batch.Operations)
		if err != nil {
			return err
		}
		a.Out.JSON = true
		return a.Out.Print(results, "")
	})
	return cmd
}

// readObject reads the one JSON object on standard input, in UTF-8 or as its byte order mark says.
func readObject(name string, v any) error {
	const maxBytes = 32 << 20 // as for a request to a server
	if console.IsTerminal(os.Stdin) {
		return command.Usagef("pipe one JSON object to standard input; see baton %s --help", name)
	}
	decoded := transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, maxBytes+1))
	switch {
	case err != nil:
		return fmt.Errorf("cannot read standard input: %w", err)
	case len(data) > maxBytes:
		return command.Usagef("standard input is over the limit of 32 MiB; send less")
	}
	if err := jsonl.DecodeStrict(data, v); err != nil {
		return command.Usagef("bad standard input: %w; see baton %s --help", err, name)
	}
	return nil
}
