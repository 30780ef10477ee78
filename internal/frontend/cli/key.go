package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
)

func (a *app) keyCommand() *cobra.Command {
	var (
		ssh string
		own bool
	)
	cmd := a.command("key", "Print the public key that signs this clone's envelopes, or choose one", 0, 0, func(ctx context.Context, l *txn.Ledger, _ []string) (err error) {
		var k entries.Key
		if ssh != "" || own {
			k, err = entries.SignWith(ctx, l, ssh)
		} else {
			k, err = entries.CurrentKey(l)
		}
		switch {
		case err != nil:
			return err
		case k.SSH != "":
			a.say("envelopes, and your reviews if it is listed, are signed with the SSH key %s, %s", k.SSH, k.Fingerprint)
		default:
			a.say("envelopes are signed with this clone's own key, %s", k.Fingerprint)
		}
		return a.print(k, k.Public+"\n")
	})
	cmd.Long = cmd.Short + `.

A clone makes its own key on first use. With --ssh, envelopes are signed with your
SSH key through ssh-keygen, so a teammate can check them against a key of yours
that they already know: baton import --signer KEY. If that key is listed as a
reviewer's, it also signs what you write and approve.`
	cmd.Example = "  baton key\n  baton key --ssh ~/.ssh/id_ed25519.pub"
	cmd.Flags().StringVar(&ssh, "ssh", "", "from now on, sign with the SSH key in `FILE` (either half)")
	cmd.Flags().BoolVar(&own, "own", false, "from now on, sign with this clone's own key")
	cmd.MarkFlagsMutuallyExclusive("ssh", "own")
	return cmd
}
