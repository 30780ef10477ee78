package transfer

import (
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/local/dotenv"
)

// The names, the ends of paths and the extensions of files that exist to hold credentials.
var (
	secretNames = []string{
		".netrc", "_netrc", ".pgpass", "pgpass.conf", ".my.cnf", ".pypirc", ".git-credentials", ".htpasswd", ".s3cfg",
		".secrets", ".vault_pass", ".vault-token", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "kubeconfig",
		"credentials.json", "secrets.json", "secrets.toml", "local.settings.json",
	}
	secretEnds = []string{
		"/.aws/credentials", "/.docker/config.json", "/.kube/config", "/terraform.tfvars", ".auto.tfvars",
		".tfstate.backup",
	}
	secretExtensions = []string{".key", ".p12", ".pfx", ".p8", ".ppk", ".jks", ".keystore", ".kdbx", ".tfstate"}
)

// isSecretFile reports whether a path of the worktree is that of a file of credentials. No rule can
// recognise all that such a file holds, so none of it goes into a patch.
func isSecretFile(file string) bool {
	file = "/" + strings.ToLower(file)
	return dotenv.IsFile(file) || slices.Contains(secretNames, path.Base(file)) ||
		slices.Contains(secretExtensions, path.Ext(file)) ||
		slices.ContainsFunc(secretEnds, func(end string) bool { return strings.HasSuffix(file, end) })
}
