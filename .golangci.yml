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
    - lll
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
        # A group may import only the groups that come before it here.
        core:
          files: ["**/internal/core/**", "!$test"]
          deny:
            - { pkg: github.com/baton/baton/internal/sys/, desc: core is below sys }
            - { pkg: github.com/baton/baton/internal/client/, desc: core is below client }
            - { pkg: github.com/baton/baton/internal/local/, desc: core is below local }
            - { pkg: github.com/baton/baton/internal/exchange/, desc: core is below exchange }
            - { pkg: github.com/baton/baton/internal/hosting/, desc: core is below hosting }
            - { pkg: github.com/baton/baton/internal/ops, desc: core is below ops }
            - { pkg: github.com/baton/baton/internal/frontend/, desc: core is below frontend }
            - { pkg: github.com/baton/baton/internal/dev/, desc: it is not part of baton }
        sys:
          files: ["**/internal/sys/**", "!$test"]
          deny:
            - { pkg: github.com/baton/baton/internal/client/, desc: sys is below client }
            - { pkg: github.com/baton/baton/internal/local/, desc: sys is below local }
            - { pkg: github.com/baton/baton/internal/exchange/, desc: sys is below exchange }
            - { pkg: github.com/baton/baton/internal/hosting/, desc: sys is below hosting }
            - { pkg: github.com/baton/baton/internal/ops, desc: sys is below ops }
            - { pkg: github.com/baton/baton/internal/frontend/, desc: sys is below frontend }
            - { pkg: github.com/baton/baton/internal/dev/, desc: it is not part of baton }
        client:
          files: ["**/internal/client/**", "!$test"]
          deny:
            - { pkg: github.com/baton/baton/internal/local/, desc: client is below local }
            - { pkg: github.com/baton/baton/internal/exchange/, desc: client is below exchange }
            - { pkg: github.com/baton/baton/internal/hosting/, desc: client is below hosting }
            - { pkg: github.com/baton/baton/internal/ops, desc: client is below ops }
            - { pkg: github.com/baton/baton/internal/frontend/, desc: client is below frontend }
            - { pkg: github.com/baton/baton/internal/dev/, desc: it is not part of baton }
        local:
          files: ["**/internal/local/**", "!$test"]
          deny:
            - { pkg: github.com/baton/baton/internal/exchange/, desc: local is below exchange }
            - { pkg: github.com/baton/baton/internal/hosting/, desc: local is below hosting }
            - { pkg: github.com/baton/baton/internal/ops, desc: local is below ops }
            - { pkg: github.com/baton/baton/internal/frontend/, desc: local is below frontend }
            - { pkg: github.com/baton/baton/internal/dev/, desc: it is not part of baton }
        exchange:
          files: ["**/internal/exchange/**", "!$test"]
          deny:
            - { pkg: github.com/baton/baton/internal/hosting/, desc: exchange is below hosting }
            - { pkg: github.com/baton/baton/internal/ops, desc: exchange is below ops }
            - { pkg: github.com/baton/baton/internal/frontend/, desc: exchange is below frontend }
            - { pkg: github.com/baton/baton/internal/dev/, desc: it is not part of baton }
        hosting:
          files: ["**/internal/hosting/**", "!$test"]
          deny:
            - { pkg: github.com/baton/baton/internal/ops, desc: hosting is below ops }
            - { pkg: github.com/baton/baton/internal/frontend/, desc: hosting is below frontend }
            - { pkg: github.com/baton/baton/internal/dev/, desc: it is not part of baton }
        ops:
          files: ["**/internal/ops/**", "!$test"]
          deny:
            - { pkg: github.com/baton/baton/internal/frontend/, desc: ops is below frontend }
            - { pkg: github.com/baton/baton/internal/dev/, desc: it is not part of baton }
        frontend:
          files: ["**/internal/frontend/**", "!$test"]
          deny:
            - { pkg: github.com/baton/baton/internal/dev/, desc: it is not part of baton }

        pure-core:
          files: ["**/internal/core/**", "!$test"]
          deny:
            - { pkg: os, desc: the core does no I/O }
            - { pkg: net, desc: the core does no I/O }
            - { pkg: syscall, desc: the core does no I/O }
            - { pkg: database/sql, desc: the core does no I/O }
            - { pkg: path/filepath, desc: the core gives the same answer on every system }
            - { pkg: crypto/rand, desc: the core is deterministic }
            - { pkg: math/rand, desc: the core is deterministic }
        public-api:
          files: ["**/internal/**"]
          deny:
            - { pkg: github.com/baton/baton$, desc: the public API is a front end too }
        small-binary:
          files: ["$all", "!**/internal/dev/**", "!**/cmd/handoffbench/**", "!$test"]
          deny:
            - { pkg: github.com/tiktoken-go/tokenizer, desc: its tables are too large for baton }
        thin-front-ends:
          files: ["**/internal/frontend/**", "!$test"]
          deny:
            - { pkg: github.com/baton/baton/internal/core/brief, desc: front ends go through ops }
            - { pkg: github.com/baton/baton/internal/core/bundle, desc: front ends go through ops }
            - { pkg: github.com/baton/baton/internal/core/infer, desc: front ends go through ops }
            - { pkg: github.com/baton/baton/internal/core/ledger, desc: front ends go through ops }
            - { pkg: github.com/baton/baton/internal/core/trail, desc: front ends go through ops }
            - { pkg: github.com/baton/baton/internal/client/agent, desc: front ends go through ops }
            - { pkg: github.com/baton/baton/internal/client/install, desc: front ends go through ops }
            - { pkg: github.com/baton/baton/internal/local/receipt, desc: front ends go through ops }
            - { pkg: github.com/baton/baton/internal/local/signer, desc: front ends go through ops }
            - { pkg: github.com/baton/baton/internal/local/spool, desc: front ends go through ops }
            - { pkg: github.com/baton/baton/internal/local/store, desc: front ends go through ops }
            - { pkg: github.com/baton/baton/internal/local/worktree, desc: front ends go through ops }
            - { pkg: github.com/baton/baton/internal/exchange/backup, desc: front ends go through ops }
            - { pkg: github.com/baton/baton/internal/exchange/envelope, desc: front ends go through ops }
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
    lll:
      line-length: 120
      tab-width: 4
    misspell:
      mode: restricted
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      - linters: [forbidigo]
        path-except: internal/core/
      - linters: [lll]
        path: _test\.go # a case of a table reads best on one line

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/baton/baton
