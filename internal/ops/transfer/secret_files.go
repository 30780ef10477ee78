package transfer

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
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

// isBareSecret reports whether a file holds only values, and its name or its folder says that they are
// secrets. Nothing in its text does. Source code and prose are no such files, whatever they are called.
func isBareSecret(root, file string) bool {
	const largest = 16 << 10
	if !isNamedAsSecret(file) {
		return false
	}
	file = filepath.Join(root, file)
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return false
	}
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	data, _ := io.ReadAll(text.Decoded(f)) // git reports a file that cannot be read
	return onlyValues(string(data))
}

// plainExtensions say nothing of a file's format.
var plainExtensions = []string{"", ".txt", ".text", ".dat", ".b64", ".base64", ".local", ".dev", ".prod", ".bak"}

func isNamedAsSecret(file string) bool {
	name := strings.TrimPrefix(path.Base(file), ".")
	extension := path.Ext(name)
	if !slices.Contains(plainExtensions, strings.ToLower(extension)) {
		return secret.NamesSecret(extension[1:]) // github.token
	}
	inSecrets := slices.ContainsFunc(strings.Split(strings.ToLower(path.Dir(file)), "/"), func(folder string) bool {
		return slices.Contains([]string{"secret", "secrets", "credentials", "creds"}, strings.TrimPrefix(folder, "."))
	})
	return inSecrets && name != "gitignore" || secret.NamesSecret(strings.TrimSuffix(name, extension))
}

// onlyValues reports whether content, but for its comments, is one line or has one word to a line.
func onlyValues(content string) bool {
	if strings.HasPrefix(content, "#!/") {
		return false
	}
	lines, words := 0, 0
	for line := range strings.Lines(content) {
		if fields := strings.Fields(line); len(fields) > 0 && fields[0] != "#" {
			lines++
			words += len(fields)
		}
	}
	return lines == 1 || lines > 1 && words == lines
}
