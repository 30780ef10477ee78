version: "2"

run:
  build-tags: [agents, browser, install, postgres]

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocognit
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usetesting
  settings:
    depguard:
      rules:
        pure-core:
          files:
            - "**/internal/ledger/**"
            - "**/internal/brief/**"
            - "**/internal/trail/**"
            - "**/internal/infer/**"
            - "**/internal/secret/**"
            - "**/internal/shell/**"
            - "**/internal/text/**"
            - "**/internal/words/**"
            - "**/internal/bundle/**"
            - "**/internal/bridge/decisions/**"
            - "**/internal/relay/**"
            - "**/internal/memory/**"
            - "**/internal/distill/**"
            - "**/internal/pubkey/**"
            - "**/internal/snapshot/**"
            - "!$test"
          deny:
            - { pkg: os, desc: the core does no I/O }
            - { pkg: net, desc: the core does no I/O }
            - { pkg: syscall, desc: the core does no I/O }
            - { pkg: database/sql, desc: the core does no I/O }
            - { pkg: path/filepath, desc: the core gives the same answer on every system }
            - { pkg: crypto/rand, desc: the core is deterministic }
            - { pkg: math/rand, desc: the core is deterministic }
            - { pkg: github.com/baton/baton/internal/store, desc: imports point inward }
            - { pkg: github.com/baton/baton/internal/agent, desc: imports point inward }
            - { pkg: github.com/baton/baton/internal/worktree, desc: imports point inward }
        inner-layers:
          files:
            - "**/internal/**"
            - "!**/internal/cli/**"
            - "!**/internal/mcp/**"
            - "!**/internal/hook/**"
            - "!**/internal/server/**"
            - "!**/internal/web/**"
            - "!**/internal/render/**"
            - "!**/internal/ops/**"
            - "!**/internal/manual/**"
          deny:
            - { pkg: github.com/baton/baton/internal/ops, desc: only front ends import the operations }
        public-api:
          files:
            - "**/internal/**"
          deny:
            - { pkg: github.com/baton/baton$, desc: the public API is a front end too }
        no-front-ends:
          files:
            - "$all"
            - "!**/cmd/**"
            - "!**/internal/cli/**"
            - "!**/internal/mcp/**"
            - "!**/internal/hook/**"
            - "!**/internal/server/**"
            - "!**/internal/web/**"
            - "!**/e2e/**"
            - "!**/internal/manual/**"
            - "!**/sync_server_test.go" # its clones need a real server
          deny:
            - { pkg: github.com/baton/baton/internal/cli, desc: nothing builds on a front end }
            - { pkg: github.com/baton/baton/internal/mcp, desc: nothing builds on a front end }
            - { pkg: github.com/baton/baton/internal/server, desc: nothing builds on a front end }
            - { pkg: github.com/baton/baton/internal/web, desc: nothing builds on a front end }
        small-binary:
          files:
            - "$all"
            - "!**/internal/bench/**"
            - "!**/cmd/handoffbench/**"
            - "!$test"
          deny:
            - { pkg: github.com/tiktoken-go/tokenizer, desc: its tables are too large for baton }
            - { pkg: github.com/baton/baton/internal/bench, desc: it links the tokenizer }
        thin-front-ends:
          files:
            - "**/internal/cli/**"
            - "**/internal/mcp/**"
            - "**/internal/hook/**"
            - "**/internal/server/**"
            - "**/internal/web/**"
            - "**/internal/render/**"
            - "!$test"
          deny:
            - { pkg: github.com/baton/baton/internal/store, desc: front ends go through package ops }
            - { pkg: github.com/baton/baton/internal/ledger, desc: front ends go through package ops }
            - { pkg: github.com/baton/baton/internal/trail, desc: front ends go through package ops }
            - { pkg: github.com/baton/baton/internal/brief, desc: front ends go through package ops }
            - { pkg: github.com/baton/baton/internal/infer, desc: front ends go through package ops }
            - { pkg: github.com/baton/baton/internal/agent, desc: front ends go through package ops }
            - { pkg: github.com/baton/baton/internal/worktree, desc: front ends go through package ops }
            - { pkg: github.com/baton/baton/internal/receipt, desc: front ends go through package ops }
            - { pkg: github.com/baton/baton/internal/envelope, desc: front ends go through package ops }
            - { pkg: github.com/baton/baton/internal/bundle, desc: front ends go through package ops }
            - { pkg: github.com/baton/baton/internal/backup, desc: front ends go through package ops }
            - { pkg: github.com/baton/baton/internal/signer, desc: front ends go through package ops }
            - { pkg: github.com/baton/baton/internal/install, desc: front ends go through package ops }
            - { pkg: github.com/baton/baton/internal/spool, desc: front ends go through package ops }
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (*database/sql.Rows).Close
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until)$
          msg: the core has no clock; take the time as an argument
    gocognit:
      min-complexity: 30
    misspell:
      mode: restricted
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      - linters: [forbidigo]
        path-except: internal/(ledger|brief|infer|trail|secret|shell|text|words)/

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/baton/baton
