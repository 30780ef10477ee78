#!/bin/sh
# Made by make manual.
# Says how to get baton, once in each client. Only one call can make the folder.
state=${XDG_STATE_HOME:-$HOME/.local/state}/baton
umask 077
{ mkdir -p "$state" && mkdir "$state/told-$1"; } 2>/dev/null || exit 0
case $1 in
claude) cat <<'END'
{"systemMessage":"baton's plugin does nothing until the baton program is on your PATH. Get it with `go install github.com/baton/baton/cmd/baton@latest`, and restart the agent. Other ways: https://github.com/baton/baton/blob/HEAD/docs/install.md"}
END
;;
codex) cat <<'END'
{"systemMessage":"baton's plugin does nothing until the baton program is on your PATH. Get it with `go install github.com/baton/baton/cmd/baton@latest`, and restart the agent. Other ways: https://github.com/baton/baton/blob/HEAD/docs/install.md"}
END
;;
gemini) cat <<'END'
{"systemMessage":"baton's plugin does nothing until the baton program is on your PATH. Get it with `go install github.com/baton/baton/cmd/baton@latest`, and restart the agent. Other ways: https://github.com/baton/baton/blob/HEAD/docs/install.md"}
END
;;
copilot) cat <<'END'
{"additionalContext":"Tell the user this, once: baton's plugin does nothing until the baton program is on your PATH. Get it with `go install github.com/baton/baton/cmd/baton@latest`, and restart the agent. Other ways: https://github.com/baton/baton/blob/HEAD/docs/install.md"}
END
;;
esac
