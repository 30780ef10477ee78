package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
)

const passphraseVar = "BATON_PASSPHRASE"

func (a *app) backupCommand() *cobra.Command {
	var (
		opts    upkeep.BackupOptions
		encrypt bool
	)
	cmd := a.command("backup FILE", "Write the whole ledger, private entries and the trail too, to one file", 1, 1, func(ctx context.Context, l *txn.Ledger, args []string) (err error) {
		if args[0] == "-" && (a.json || isTerminal(os.Stdout)) {
			return usagef("name a file, or send standard output to one without --json")
		}
		if encrypt && len(opts.Recipients) == 0 {
			if opts.Passphrase, err = newPassphrase(); err != nil {
				return err
			}
		}
		var b upkeep.Backup
		if args[0] == "-" {
			b, err = upkeep.WriteBackup(ctx, l, os.Stdout, opts)
		} else {
			b, err = upkeep.BackupTo(ctx, l, args[0], opts)
		}
		if err != nil {
			return err
		}
		rest := "It is encrypted, and carries this clone's key."
		if !b.Key {
			rest = "It is not encrypted, holds your words and private entries, and lacks this clone's key; --encrypt adds that."
		}
		a.say("backed up %s and %s. %s", text.Count(b.Events, "event"), text.Count(b.Sessions, "session"), rest)
		return a.print(b, "")
	})
	cmd.Long = cmd.Short + `.
"baton restore" reads it on another machine. FILE "-" is standard output.
It replaces no file but a backup, or one that age has encrypted.

With --encrypt or --recipient it is an age file, and also carries this clone's key.
The passphrase is asked for, or taken from ` + passphraseVar + `.`
	cmd.Example = "  baton backup ~/shop.baton --encrypt\n  baton backup ~/shop.baton --recipient \"$(cat ~/.ssh/id_ed25519.pub)\""
	cmd.Flags().BoolVar(&encrypt, "encrypt", false, "encrypt it with a passphrase")
	cmd.Flags().StringArrayVarP(&opts.Recipients, "recipient", "r", nil, "encrypt it to this public `KEY` of age or SSH (repeatable)")
	return cmd
}

func (a *app) restoreCommand() *cobra.Command {
	opts := upkeep.RestoreOptions{Passphrase: func() (string, error) { return passphrase("Passphrase: ") }}
	cmd := a.command("restore FILE", "Merge a backup into this ledger, with nothing changed (a person only)", 1, 1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		var b upkeep.Backup
		if err := readFile(args[0], "restored", func(r io.Reader) (err error) {
			b, err = upkeep.Restore(ctx, l, r, opts)
			return err
		}); err != nil {
			return err
		}
		said := fmt.Sprintf("restored %s and %s, signed by %s\n", text.Count(b.Events, "new event"), text.Count(b.Sessions, "session"), b.Signer)
		if b.Key {
			said += "That key is now this clone's.\n"
		}
		return a.print(b, said)
	})
	cmd.Long = cmd.Short + `.

Restore only a backup of your own: its approvals count as a person's. Claims that
were verified there are observed here, until "baton verify" has run them.`
	cmd.Example = "  baton restore ~/shop.baton\n  baton restore ~/shop.baton --identity ~/.ssh/id_ed25519"
	cmd.Flags().StringVarP(&opts.Identity, "identity", "i", "", "the `FILE` of the private key that it was encrypted to")
	cmd.Flags().StringVar(&opts.Signer, "signer", "", "refuse it unless this `KEY` signed it")
	return cmd
}

func passphrase(prompt string) (string, error) {
	if given := os.Getenv(passphraseVar); given != "" {
		return given, nil
	}
	if !isTerminal(os.Stdin) {
		return "", usagef("there is no terminal to ask for a passphrase; set %s, or use --recipient", passphraseVar)
	}
	fmt.Fprint(os.Stderr, prompt)
	typed, err := term.ReadPassword(int(os.Stdin.Fd()))
	if fmt.Fprintln(os.Stderr); err == nil && len(typed) == 0 {
		err = usagef("the passphrase is empty; type one")
	}
	return string(typed), err
}

func newPassphrase() (string, error) {
	first, err := passphrase("Passphrase: ")
	if err != nil {
		return "", err
	}
	second, err := passphrase("Once more: ")
	if err == nil && second != first {
		err = usagef("the two passphrases differ; try again")
	}
	return first, err
}
