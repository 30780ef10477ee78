# The targets install what they need, and fail if they cannot. Debian's packages are installed as root with apt.
# All else goes into bin/ and node_modules/ folders. micromamba is optional: it saves compiling Temporal and GoReleaser.

MICROMAMBA := $(shell command -v micromamba)

GOLANGCI_LINT_VERSION := v2.15.0
GORELEASER_VERSION := 2.11.2
NODE_VERSION := 20.20.2
NODE22_VERSION := 22.22.3
# go install refuses Temporal 1.7.0, whose go.mod has a replace directive, so it builds an earlier release.
TEMPORAL_VERSION := $(if $(MICROMAMBA),1.7.0,1.5.1)
NODE_DIST ?= https://nodejs.org/dist

BIN := $(CURDIR)/bin
LINTER := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
MODULES := e2e/node/node_modules/.package-lock.json
SDK_MODULES := sdk/js/node_modules/.package-lock.json
ENGINE_MODULES := e2e/engines/node_modules/.package-lock.json
TEMPORAL_DIR := $(BIN)/temporal-$(TEMPORAL_VERSION)
GORELEASER_DIR := $(BIN)/goreleaser-$(GORELEASER_VERSION)
# Set these to use programs of your own.
BATON_TEMPORAL ?= $(TEMPORAL_DIR)/bin/temporal
GORELEASER ?= $(GORELEASER_DIR)/bin/goreleaser

# Tests and linters compile as the binary does, so each package is compiled once. Such a test must be told of GOROOT.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath
export GOROOT := $(shell go env GOROOT)

WITH_NODE := PATH="$(BIN)/node/bin:$$PATH"
WITH_TOOLS := PATH="$$PATH:$(BIN)/tools/bin"
FIND_POSTGRES := for p in "$$BATON_POSTGRES_BIN/initdb" /usr/lib/postgresql/*/bin/initdb \
	"$$(command -v initdb)" "$(BIN)/postgres/bin/initdb"; \
	do if [ -x "$$p" ]; then dirname "$$p"; break; fi; done
WITH_POSTGRES := BATON_POSTGRES_BIN="$$($(FIND_POSTGRES))"

.PHONY: build manual release fuzz lint lint-go lint-js vet bench bench-serve handoffbench screenshots picture clean
.PHONY: test test-go test-mcp test-sdk test-postgres test-browser test-engines test-agents test-install
.PHONY: temporal goreleaser node node22 postgres tools chromium

build:
	go build -o bin/baton ./cmd/baton

test: test-go test-mcp test-sdk test-postgres test-browser test-engines test-agents test-install

test-go: | tools
	$(WITH_TOOLS) BATON_LONG_TESTS=1 go test ./...

# The MCP server, from the official TypeScript client and conformance suite.
test-mcp: build $(MODULES) | node
	$(WITH_NODE) BATON_BIN="$(BIN)/baton" npm test --prefix e2e/node
	$(WITH_NODE) go test -tags agents -count=1 -run Conformance ./internal/frontend/server

# The JavaScript package, with the real frameworks and a scripted model.
test-sdk: build $(SDK_MODULES) | node
	$(WITH_NODE) BATON_BIN="$(BIN)/baton" npm test --prefix sdk/js
	$(WITH_NODE) go test -tags agents -count=1 -run ManualsJavaScript ./e2e

# The server, on a real PostgreSQL that each test starts on loopback.
test-postgres: build | postgres
	$(WITH_POSTGRES) BATON_BIN="$(BIN)/baton" go test -tags postgres -count=1 -run Postgres ./internal/hosting/hub ./e2e/replicas

# The web pages, in headless Chromium.
test-browser: | chromium
	go test -tags browser -count=1 -run Browser ./e2e

# A picture of each page, in bin/screenshots/. docs/ui.png is now-1280-light.png.
screenshots: | chromium
	mkdir -p bin/screenshots
	go test -tags browser -count=1 -run BrowserShowsTheWork ./e2e -screenshots "$(BIN)/screenshots"

# The README's picture, from the screens of the real clients.
picture: build $(MODULES) | node
	$(WITH_NODE) BATON_BIN="$(BIN)/baton" go test -tags agents -count=1 -run StartGoesOn ./e2e/agents -picture "$(CURDIR)/docs/handoff.svg"

# once on real Temporal and Restate servers, whose workers are killed. The tests mostly wait, so all run together.
test-engines: build $(SDK_MODULES) $(ENGINE_MODULES) | node temporal
	$(WITH_NODE) npm run build --prefix sdk/js
	$(WITH_NODE) BATON_BIN="$(BIN)/baton" BATON_TEMPORAL="$(BATON_TEMPORAL)" go test -C e2e/engines -count=1 -parallel 8 .

# The real agent clients, against a scripted model.
test-agents: build $(MODULES) | node node22 tools chromium
	$(WITH_NODE):"$(BIN)/tools/bin" BATON_BIN="$(BIN)/baton" go test -tags agents -count=1 -timeout 20m ./e2e/agents

# baton as a user gets it: from a release's archive, from its npm package, and with go install from a git URL.
test-install:
	ONLY_AMD64=1 $(MAKE) release
	$(WITH_NODE) BATON_DIST="$(BIN)/dist" go test -tags install -count=1 -run Install ./e2e

# Archives, packages, the Homebrew cask and checksums, in bin/dist/.
release: | goreleaser node
	"$(GORELEASER)" release --snapshot --clean --parallelism 1
	$(WITH_NODE) node packaging/npm/pack.js bin/dist

manual:
	go run ./internal/dev/manual

# Each fuzz target in turn, for FUZZTIME. What one finds goes into testdata/, and is a test from then on.
FUZZTIME ?= 30s
fuzz:
	@set -e; git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME); done

lint: lint-go lint-js

lint-go: $(LINTER)
	$(LINTER) run ./...
	cd e2e/engines && "$(CURDIR)/$(LINTER)" run ./...
	go mod tidy -diff
	go mod tidy -C e2e/engines -diff

lint-js: $(MODULES) $(SDK_MODULES) $(ENGINE_MODULES) | node
	$(WITH_NODE) npm run check --prefix e2e/node
	$(WITH_NODE) npm run check --prefix sdk/js
	$(WITH_NODE) npm run check --prefix e2e/engines

vet:
	go vet -tags agents,browser,install,postgres ./...
	go vet -C e2e/engines ./...
	GOOS=darwin GOARCH=amd64 go vet ./...
	GOOS=windows GOARCH=amd64 go vet ./...

# Whole processes, for docs/performance.md. The first run takes half an hour and 5 GB to make its ledgers, in bin/bench/.
SPEED = $(WITH_NODE) BATON_BIN="$(BIN)/baton" BATON_BENCH_DIR="$(BIN)/bench" go test ./e2e/speed -run '^$$' -timeout 2h
bench: build $(MODULES) | node
	$(SPEED) -bench 'Ledger|Claims|History' -benchtime 101x
	$(SPEED) -bench 'Pass|Peer|FirstReading' -benchtime 5x

# The run that docs/benchmark.md gives. SESSIONS=FOLDER adds labelled sessions to it.
handoffbench: build
	go build -o bin/handoffbench ./cmd/handoffbench
	PATH="$(BIN):$$PATH" bin/handoffbench --seed 7341 $(if $(SESSIONS),--sessions "$(SESSIONS)") \
		--json bin/benchmark.json --svg bin/benchmark.svg 'baton pass --transcript {transcript} --budget {budget}'

# The server with 1,000 projects and a million events. It takes some minutes.
bench-serve: | postgres
	$(WITH_POSTGRES) go test -tags postgres -run '^$$' -bench Serve -benchtime 1x -timeout 30m ./internal/frontend/server

$(LINTER):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(MODULES): e2e/node/package-lock.json | node
	$(WITH_NODE) npm ci --prefix e2e/node

$(SDK_MODULES): sdk/js/package-lock.json | node
	$(WITH_NODE) npm ci --prefix sdk/js

$(ENGINE_MODULES): e2e/engines/package-lock.json | node
	$(WITH_NODE) npm ci --prefix e2e/engines

# The three ways to install a program. APT_UPDATE fails where apt cannot be used, so that the next way is tried.
APT_UPDATE := [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -q
APT_INSTALL := DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends
CONDA_INSTALL := micromamba create -y -q -c conda-forge
# The programs are large. Leaving out inlining and debugging data shortens their build.
GO_INSTALL := go install -gcflags='all=-l -dwarf=false' -ldflags='-s -w'

# Temporal's command line, which has the dev server: conda-forge's, else built from its Go module.
temporal:
	@set -e; \
	if [ -x "$(BATON_TEMPORAL)" ]; then exit; fi; \
	if [ "$(origin BATON_TEMPORAL)" != file ]; then \
		echo "BATON_TEMPORAL is not the full path of a program; correct it, or unset it" >&2; exit 1; fi; \
	if [ -n "$(MICROMAMBA)" ]; then \
		$(CONDA_INSTALL) -p "$(TEMPORAL_DIR)" temporalio-cli=$(TEMPORAL_VERSION); exit; fi; \
	echo "Building Temporal $(TEMPORAL_VERSION), which takes some minutes"; \
	GOBIN="$(TEMPORAL_DIR)/bin" $(GO_INSTALL) github.com/temporalio/cli/cmd/temporal@v$(TEMPORAL_VERSION)

# GoReleaser: conda-forge's, else built from its Go module.
goreleaser:
	@set -e; \
	if command -v "$(GORELEASER)" >/dev/null; then exit; fi; \
	if [ "$(origin GORELEASER)" != file ]; then \
		echo "GORELEASER does not name a program; correct it, or unset it" >&2; exit 1; fi; \
	if [ -n "$(MICROMAMBA)" ]; then \
		$(CONDA_INSTALL) -p "$(GORELEASER_DIR)" goreleaser=$(GORELEASER_VERSION); exit; fi; \
	echo "Building GoReleaser $(GORELEASER_VERSION), which takes some minutes"; \
	GOBIN="$(GORELEASER_DIR)/bin" $(GO_INSTALL) github.com/goreleaser/goreleaser/v2@v$(GORELEASER_VERSION)

# Node.js 20 or later, with npm: the machine's, else conda-forge's, else Debian's if that is new enough (it is from
# Debian 13 on), else the official build.
node:
	@set -e; \
	if $(WITH_NODE) node -e 'process.exit(+(parseInt(process.versions.node) < 20))' 2>/dev/null && \
		$(WITH_NODE) npm --version >/dev/null 2>&1; then exit; fi; \
	if [ -n "$(MICROMAMBA)" ]; then $(CONDA_INSTALL) -p "$(BIN)/node" 'nodejs>=20'; exit; fi; \
	if $(APT_UPDATE); then \
		major=$$(LC_ALL=C apt-cache policy nodejs | sed -n 's/^ *Candidate: \([0-9]*\).*/\1/p'); \
		if ! command -v node >/dev/null && [ "$${major:-0}" -ge 20 ]; then $(APT_INSTALL) nodejs npm; exit; fi; \
		command -v curl >/dev/null || $(APT_INSTALL) curl ca-certificates; \
	fi; \
	$(call OFFICIAL_NODE,$(NODE_VERSION),bin/node)

# Node.js 22, on which only Kimi Code and Qwen Code run: conda-forge's, else the official build.
node22:
	@set -e; \
	if [ -x bin/node22/bin/node ]; then exit; fi; \
	if [ -n "$(MICROMAMBA)" ]; then $(CONDA_INSTALL) -p "$(BIN)/node22" 'nodejs>=22.19,<23'; exit; fi; \
	$(call OFFICIAL_NODE,$(NODE22_VERSION),bin/node22)

# The official build of the version $(1), in the folder $(2).
OFFICIAL_NODE = name=node-v$(1)-$$(uname -s | tr A-Z a-z)-$$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/').tar.gz; \
	mkdir -p $(2); cd $(2); \
	if ! curl -fsSL -O "$(NODE_DIST)/v$(1)/$$name" -O "$(NODE_DIST)/v$(1)/SHASUMS256.txt"; then \
		echo "Node.js $(1) is missing; install it and npm, or set NODE_DIST to a mirror of its builds" >&2; exit 1; fi; \
	grep " $$name\$$" SHASUMS256.txt | $$(command -v sha256sum || echo shasum -a 256) -c; \
	tar -xzf "$$name" --strip-components 1; rm "$$name"

# PostgreSQL: the machine's, else Debian's, else conda-forge's.
postgres:
	@set -e; \
	if [ -n "$$($(FIND_POSTGRES))" ]; then exit; fi; \
	if $(APT_UPDATE) && $(APT_INSTALL) postgresql; then exit; fi; \
	if [ -n "$(MICROMAMBA)" ]; then $(CONDA_INSTALL) -p "$(BIN)/postgres" postgresql; exit; fi; \
	echo "PostgreSQL is missing; install it, or set BATON_POSTGRES_BIN to the folder of its initdb" >&2; exit 1

# What the tests of signing, of terminals, of Droid and of the manual's examples call:
# the machine's, else Debian's, else conda-forge's.
tools:
	@set -e; \
	missing=$$($(WITH_TOOLS); for p in ssh-keygen jq curl sqlite3 tmux ps; do command -v $$p >/dev/null || echo $$p; done); \
	if [ -z "$$missing" ]; then exit; fi; \
	if $(APT_UPDATE) && $(APT_INSTALL) openssh-client jq curl sqlite3 tmux procps; then exit; fi; \
	if [ -n "$(MICROMAMBA)" ]; then $(CONDA_INSTALL) -p "$(BIN)/tools" openssh jq curl sqlite tmux \
		$$(command -v ps >/dev/null || echo procps-ng); exit; fi; \
	echo "Install these programs, which are missing:" $$missing >&2; exit 1

# Chromium: the machine's, else Debian's.
chromium:
	@set -e; \
	if command -v "$${BATON_CHROMIUM:-chromium}" >/dev/null; then exit; fi; \
	if $(APT_UPDATE) && $(APT_INSTALL) chromium fonts-inter; then exit; fi; \
	echo "Chromium is missing; install it, or set BATON_CHROMIUM to its program" >&2; exit 1

clean:
	rm -rf bin e2e/node/node_modules e2e/engines/node_modules sdk/js/node_modules sdk/js/dist
