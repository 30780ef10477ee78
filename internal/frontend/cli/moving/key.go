package moving

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
)

// Key returns baton key.
func (a Commands) Key() *cobra.Command {
	var (
		ssh string
		own bool
	)
	cmd := &cobra.Command{
		Use:   "key",
		Short: "Print the public key that signs this clone's envelopes, or choose one",
		Long: `Print the public key that signs this clone's envelopes, or choose one.

A clone makes its own key on first use. With --ssh, envelopes are signed with your
SSH key through ssh-keygen, so a teammate can check them against a key of yours
that they already know: baton import --signer KEY. If that key is listed as a
reviewer's, it also signs what you write and approve.`,
		Example: `  baton key
  baton key --ssh ~/.ssh/id_ed25519.pub`,
		Args: command.ArgCount(0, 0),
	}
	cmd.Flags().StringVar(&ssh, "ssh", "",
		"from now on, sign with the SSH key in `FILE` (the public or the private file)")
	cmd.Flags().BoolVar(&own, "own", false, "from now on, sign with this clone's own key")
	cmd.MarkFlagsMutuallyExclusive("ssh", "own")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		var k entries.Key
		var err error
		if ssh != "" || own {
			k, err = entries.SignWith(ctx, l, ssh)
		} else {
			k, err = entries.CurrentKey(l)
		}
		if err != nil {
			return err
		}
		if k.SSH != "" {
			a.Out.Say("envelopes are signed with the SSH key %s, %s; if it is a reviewer's key, so are your reviews",
				k.SSH, k.Fingerprint)
		} else {
			a.Out.Say("envelopes are signed with this clone's own key, %s", k.Fingerprint)
		}
		return a.Out.Print(k, k.Public+"\n")
	})
	return cmd
}
