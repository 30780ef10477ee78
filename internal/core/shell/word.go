package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func literal(parts []syntax.WordPart, quoted bool) string {
	var b strings.Builder
	for _, part := range parts {
		switch w := part.(type) {
		case *syntax.Lit:
			if quoted {
				b.WriteString(w.Value)
			} else {
				b.WriteString(strings.ReplaceAll(w.Value, `\`, ""))
			}
		case *syntax.SglQuoted:
			b.WriteString(w.Value)
		case *syntax.DblQuoted:
			b.WriteString(literal(w.Parts, true))
		default:
			b.WriteString(dynamic)
		}
	}
	return b.String()
}

// Inner returns the script that argv hands to a shell, as in bash -lc SCRIPT.
func Inner(argv []string) (string, bool) {
	if len(argv) < 3 {
		return "", false
	}
	program := strings.TrimSuffix(path.Base(Slash(argv[0])), ".exe")
	if !oneOf(program, "sh bash zsh dash fish pwsh powershell cmd") {
		return "", false
	}
	flag := strings.ToLower(argv[len(argv)-2])
	endsInC := isShortFlags(flag, "-") && strings.HasSuffix(flag, "c") && strings.Trim(flag, "-ceilux") == ""
	return argv[len(argv)-1], endsInC || oneOf(flag, "-command /c")
}

// unwrap drops the words that only say how to start the command that follows.
func unwrap(args []string) []string {
	const valuedFlags = "--env-file --with --project --directory --python --package --extra --group"
	for wrapped := false; len(args) > 0; wrapped = true {
		name := path.Base(args[0])
		switch {
		case wrapped && len(args) > 2 && oneOf(args[0], valuedFlags):
			args = args[2:]
		case strings.Contains(args[0], "=") && !strings.HasPrefix(args[0], "-"),
			wrapped && (strings.HasPrefix(args[0], "-") || strings.Trim(args[0], "0123456789.sm") == ""),
			oneOf(name, "env time timeout gtimeout nice nohup sudo exec npx bunx uvx corepack xvfb-run"):
			args = args[1:]
		case len(args) > 2 && oneOf(name+":"+args[1], "uv:run poetry:run pipenv:run pdm:run hatch:run bundle:exec "+
			"pnpm:exec pnpm:dlx npm:exec yarn:exec mise:exec mise:x python:-m python3:-m go:tool"):
			args = args[2:]
		case name == "baton" && len(args) > 2 && args[1] == "run" && args[2] == "--":
			// A run with no claim leaves no receipt, so only the trail tells of it.
			args = args[3:]
		default:
			return args
		}
	}
	return nil
}
