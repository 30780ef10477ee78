package shell

import (
	"slices"
	"strings"
)

// An Act is a command that changes something beyond this machine.
type Act struct {
	Line string
	// Aim is the same for two tries at one thing, such as "gh pr create".
	Aim string
	// Repeatable says that doing it twice does no harm, as with a push or a copy.
	Repeatable bool
	Push       *Push // nil unless it is a git push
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
			acts = append(acts, Act{
				Line:       Line(words...),
				Aim:        c.aim(),
				Repeatable: c.repeatable(),
				Push:       c.push(),
			})
		}
	}
	return acts
}

func (c call) aim() string {
	if r, ok := c.request(); ok {
		return r.method + " " + strings.Join(r.paths, " ") + "\n" + r.body
	}
	if push := c.push(); push != nil {
		return "git push " + push.Ref
	}
	operands := c.operands(actFlags + " -t --title -b --body -F --body-file -B --base -H --head")
	return c.name() + " " + strings.Join(operands[:min(len(operands), 3)], " ") + " " + c.value("-f --filename")
}

// outward gives, for a program, the operands by which it acts on the outside.
func outward(program string) []string {
	switch program {
	case "git":
		return []string{"send-email"}
	case "gh", "glab":
		return []string{
			"pr create", "pr merge", "pr comment", "pr review", "pr close",
			"mr create", "mr merge", "mr note",
			"issue create", "issue comment", "issue close",
			"release create", "release upload", "release delete",
			"repo create", "repo delete", "workflow run", "gist create",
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
		return []string{
			"ses send-email", "sns publish", "sqs send-message", "cloudformation deploy", "lambda update-function-code",
		}
	case "gcloud":
		return []string{"run deploy", "app deploy", "functions deploy"}
	case "npm", "pnpm", "yarn", "bun", "cargo", "poetry", "uv", "hatch", "mvn", "gradle", "gradlew",
		"make", "just", "task", "mise",
		"fly", "flyctl", "netlify", "vercel", "wrangler", "firebase", "serverless", "sls", "cdk", "sam", "kamal",
		"goreleaser":
		return []string{"publish", "deploy", "release", "run publish", "run deploy", "run release"}
	}
	return nil
}

// actFlags is the flags with a value that may come before an act's operands.
const actFlags = "-C -c -R --repo -n --namespace --context -f --filter --profile --region"

// isDryRun reports whether c only shows what it would do.
func (c call) isDryRun() bool {
	if oneOf(c.name(), "git rsync cargo") && c.hasLetter('n') || c.name() == "make" && c.has("-n") {
		return true
	}
	if oneOf(c.name(), "http https xh") && c.has("--offline") {
		return true
	}
	return slices.ContainsFunc(c.args[1:], func(arg string) bool {
		flag, value, _ := strings.Cut(arg, "=")
		return oneOf(flag, dryRunFlags) && !oneOf(value, "none false 0")
	})
}

const dryRunFlags = "--help --dry-run --dryrun --dry --snapshot --preview-only --what-if --validate-only " +
	"--no-execute-changeset --generate-cli-skeleton"

// acts reports whether c changes something beyond this machine.
func (c call) acts() bool {
	if c.isDryRun() {
		return false
	}
	if r, ok := c.request(); ok {
		return r.acts()
	}
	if push := c.push(); push != nil {
		return !push.toFolder()
	}
	name := c.name()
	operands := c.operands(actFlags)
	script, _, _ := strings.Cut(name, ".")
	switch {
	case oneOf(name, "mail mailx sendmail mutt msmtp"):
		return len(c.args) > 1
	case name == "vercel" && slices.Contains(c.args, "--prod"), oneOf(script, "deploy publish release"):
		return true
	case oneOf(name, "scp rsync"),
		name == "aws" && len(operands) > 2 && operands[0] == "s3" && !oneOf(operands[1], "ls presign"):
		return len(operands) > 1 && strings.Contains(operands[len(operands)-1], ":")
	case name == "aws" && len(operands) > 1 && isCloudVerb(operands[1]),
		oneOf(name, "az gcloud") && slices.ContainsFunc(operands, isCloudVerb) && operands[0] != "config":
		return true
	}
	given := strings.Join(operands, " ") + " "
	return slices.ContainsFunc(outward(name), func(start string) bool { return strings.HasPrefix(given, start+" ") })
}

// isCloudVerb reports whether a word, such as terminate-instances, tells a cloud's client to make or destroy something.
func isCloudVerb(word string) bool {
	verb, _, _ := strings.Cut(word, "-")
	return oneOf(verb, "create delete terminate deploy") || word == "run-instances"
}

// repeatable reports whether an act sets something to a state, and so comes to
// the same if it is done twice.
func (c call) repeatable() bool {
	if r, ok := c.request(); ok {
		return r.repeatable()
	}
	operands := append(c.operands(actFlags), "", "")
	switch c.name() {
	case "git":
		return operands[0] == "push"
	case "docker", "podman", "scp", "rsync":
		return true
	case "kubectl":
		return oneOf(operands[0], "apply scale")
	case "aws":
		return operands[0] == "s3" && oneOf(operands[1], "cp sync")
	}
	return false
}
