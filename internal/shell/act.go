package shell

import (
	"slices"
	"strings"
)

// An Act is a command that changes something beyond this machine.
type Act struct {
	Line   string
	Masked bool // its failure need not show in the script's exit status
}

// Acts returns the script's pushes, pull requests, releases, deployments, mails
// and writing HTTP calls.
func (s Script) Acts() []Act {
	var acts []Act
	for _, c := range s.calls {
		if c.acts() {
			words := slices.Clone(c.args)
			for i, w := range words {
				words[i] = strings.ReplaceAll(w, dynamic, "…")
			}
			acts = append(acts, Act{Line(words...), c.masked})
		}
	}
	return acts
}

// outward gives, for a program, the operands by which it acts on the outside.
func outward(program string) []string {
	switch program {
	case "git":
		return []string{"push", "send-email"}
	case "gh", "glab":
		return []string{
			"pr create", "pr merge", "pr comment", "pr review", "pr close", "mr create", "mr merge", "mr note", "issue create", "issue comment",
			"issue close", "release create", "release upload", "release delete", "repo create", "repo delete", "workflow run", "gist create",
		}
	case "docker", "podman", "gem", "nuget":
		return []string{"push", "image push"}
	case "twine":
		return []string{"upload"}
	case "kubectl":
		return []string{"apply", "create", "delete", "scale", "rollout restart", "rollout undo"}
	case "helm":
		return []string{"install", "upgrade", "uninstall", "rollback", "push"}
	case "terraform", "tofu":
		return []string{"apply", "destroy"}
	case "pulumi":
		return []string{"up", "destroy"}
	case "aws":
		return []string{"ses send-email", "sns publish", "sqs send-message", "cloudformation deploy", "lambda update-function-code"}
	case "gcloud":
		return []string{"run deploy", "app deploy", "functions deploy"}
	case "npm", "pnpm", "yarn", "bun", "cargo", "poetry", "uv", "hatch", "mvn", "gradle", "gradlew", "make", "just", "task", "mise",
		"fly", "flyctl", "netlify", "vercel", "wrangler", "firebase", "serverless", "sls", "cdk", "sam", "kamal", "goreleaser":
		return []string{"publish", "deploy", "release", "run publish", "run deploy", "run release"}
	}
	return nil
}

func (c call) acts() bool {
	name := c.name()
	if slices.ContainsFunc(c.args[1:], func(a string) bool {
		return oneOf(a, "--help --dryrun --snapshot") || strings.HasPrefix(a, "--dry-run") || a == "-n" && oneOf(name, "git make rsync")
	}) {
		return false
	}
	operands := c.operands("-C -c -R --repo -n --namespace --context -f --filter --profile --region")
	script, _, _ := strings.Cut(name, ".")
	switch {
	case oneOf(name, "curl wget http https xh"), oneOf(name, "gh glab") && len(operands) > 0 && operands[0] == "api":
		return c.writesOverHTTP()
	case oneOf(name, "mail mailx sendmail mutt msmtp"):
		return len(c.args) > 1
	case name == "vercel" && slices.Contains(c.args, "--prod"), oneOf(script, "deploy publish release"):
		return true
	case oneOf(name, "scp rsync"), name == "aws" && len(operands) > 2 && operands[0] == "s3" && operands[1] != "ls":
		return len(operands) > 1 && strings.Contains(operands[len(operands)-1], ":")
	}
	given := strings.Join(operands, " ") + " "
	return slices.ContainsFunc(outward(name), func(start string) bool { return strings.HasPrefix(given, start+" ") })
}

// writesOverHTTP leaves out calls to this machine, which are tests.
func (c call) writesOverHTTP() bool {
	method, data, local := "", false, false
	for i, arg := range c.args[1:] {
		flag, value, _ := strings.Cut(arg, "=")
		switch {
		case oneOf(arg, "GET HEAD POST PUT PATCH DELETE"):
			method = arg
		case oneOf(c.args[i], "--request --method") || strings.HasPrefix(c.args[i], "-") && strings.HasSuffix(c.args[i], "X"):
			method = strings.ToUpper(arg)
		case oneOf(flag, "--request --method") && value != "":
			method = strings.ToUpper(value)
		case strings.HasPrefix(arg, "-X") && len(arg) > 2:
			method = strings.ToUpper(arg[2:])
		case oneOf(arg, "-G --get"), arg == "graphql" && !strings.Contains(strings.Join(c.args, " "), "mutation"):
			method = "GET"
		case strings.HasPrefix(flag, "--data"), strings.HasPrefix(flag, "--post-"), oneOf(flag, "--json --form --upload-file --field --raw-field --input"),
			oneOf(c.name()+arg, "curl-d curl-F curl-T gh-f gh-F glab-f glab-F"):
			data = true
		case !strings.HasPrefix(arg, "-"):
			local = local || isLocal(arg)
		}
	}
	return !local && (method == "" && data || oneOf(method, "POST PUT PATCH DELETE"))
}

func isLocal(address string) bool {
	host := strings.TrimPrefix(strings.TrimPrefix(address, "http://"), "https://") + "/"
	return slices.ContainsFunc([]string{"localhost:", "localhost/", "127.0.0.", "0.0.0.0", "[::1]", ":"}, func(start string) bool { return strings.HasPrefix(host, start) })
}
