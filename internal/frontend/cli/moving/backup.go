package moving

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
)

// Backup returns baton backup.
func (a Commands) Backup() *cobra.Command {
	var (
		opts    upkeep.BackupOptions
		encrypt bool
	)
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Write the whole ledger to one file, including private entries and the trail",
		Long: `Write the whole ledger to one file, including private entries and the trail.
"baton restore" reads it on another machine. FILE "-" is standard output.
An existing file is overwritten only if it is a backup or is encrypted with age.

With --encrypt or --recipient it is encrypted with age, and includes this clone's key.
The passphrase is asked for, or taken from ` + console.PassphraseVar + `.`,
		Example: `  baton backup ~/shop.baton --encrypt
  baton backup ~/shop.baton --recipient "$(cat ~/.ssh/id_ed25519.pub)"`,
		Args: command.ArgCount(1, 1),
	}
	cmd.Flags().BoolVar(&encrypt, "encrypt", false, "encrypt it with a passphrase")
	cmd.Flags().StringArrayVarP(&opts.Recipients, "recipient", "r", nil,
		"encrypt it to this public age or SSH `KEY` (repeatable)")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		if args[0] == "-" && (a.Out.JSON || console.IsTerminal(os.Stdout)) {
			return command.Usagef("name a file, or send standard output to one without --json")
		}
		if encrypt && len(opts.Recipients) == 0 {
			passphrase, err := console.NewPassphrase()
			if err != nil {
				return err
			}
			opts.Passphrase = passphrase
		}
		b, err := writeBackup(ctx, l, args[0], opts)
		if err != nil {
			return err
		}
		note := "It is encrypted, and carries this clone's key."
		if !b.Key {
			note = "It is not encrypted, holds your words and private entries, " +
				"and lacks this clone's key; --encrypt adds that."
		}
		a.Out.Say("backed up %s and %s. %s", text.Count(b.Events, "event"), text.Count(b.Sessions, "session"), note)
		return a.Out.Print(b, "")
	})
	return cmd
}

// writeBackup writes to the file at path, or to standard output for "-".
func writeBackup(ctx context.Context, l *txn.Ledger, path string, opts upkeep.BackupOptions) (upkeep.Backup, error) {
	if path == "-" {
		return upkeep.WriteBackup(ctx, l, os.Stdout, opts)
	}
	return upkeep.BackupTo(ctx, l, path, opts)
}

// Restore returns baton restore.
func (a Commands) Restore() *cobra.Command {
	ask := func() (string, error) { return console.ReadPassphrase("Passphrase: ") }
	opts := upkeep.RestoreOptions{Passphrase: ask}
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Add the contents of a backup to this ledger (a person only)",
		Long: `Add the contents of a backup to this ledger (a person only).

Entries keep their authors and approvals, and what the ledger already has stays.
Restore only your own backups, because their approvals count as a person's.

A claim that was verified in the backup counts as "observed" here, until
"baton verify" has run it again.`,
		Example: `  baton restore ~/shop.baton
  baton restore ~/shop.baton --identity ~/.ssh/id_ed25519`,
		Args: command.ArgCount(1, 1),
	}
	cmd.Flags().StringVarP(&opts.Identity, "identity", "i", "", "decrypt it with the private key in `FILE`")
	cmd.Flags().StringVar(&opts.Signer, "signer", "", "refuse it unless this `KEY` signed it")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		b, err := restoreBackup(ctx, l, args[0], opts)
		if err != nil {
			return fileError(err, args[0], "restored")
		}
		summary := fmt.Sprintf("restored %s and %s, signed by %s\n",
			text.Count(b.Events, "new event"), text.Count(b.Sessions, "session"), b.Signer)
		if b.Key {
			summary += "That key is now this clone's.\n"
		}
		return a.Out.Print(b, summary)
	})
	return cmd
}

// restoreBackup reads the file at path, or standard input for "-".
func restoreBackup(ctx context.Context, l *txn.Ledger, path string, opts upkeep.RestoreOptions) (upkeep.Backup, error) {
	if path == "-" {
		return upkeep.Restore(ctx, l, os.Stdin, opts)
	}
	f, err := os.Open(path)
	if err != nil {
		return upkeep.Backup{}, err
	}
	defer func() { _ = f.Close() }()
	return upkeep.Restore(ctx, l, f, opts)
}
