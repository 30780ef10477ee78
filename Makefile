# Everything that these targets install goes into bin/ and node_modules/ folders, but for Debian's packages.

GOLANGCI_LINT_VERSION := v2.15.0
TEMPORAL_VERSION := 1.7.0
GORELEASER_VERSION := 2.11.2
NODE_VERSION := 20.20.2
NODE_DIST ?= https://nodejs.org/dist

BIN := $(CURDIR)/bin
LINTER := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
MODULES := e2e/node/node_modules/.package-lock.json
SDK_MODULES := sdk/js/node_modules/.package-lock.json
ENGINE_MODULES := e2e/engines/node_modules/.package-lock.json
TEMPORAL := bin/temporal-$(TEMPORAL_VERSION)/bin/temporal
GORELEASER ?= $(BIN)/goreleaser-$(GORELEASER_VERSION)/bin/goreleaser
BATON_TEMPORAL ?= $(CURDIR)/$(TEMPORAL)
WITH_NODE := PATH="$(BIN)/node/bin:$$PATH"
FIND_POSTGRES := for p in "$$BATON_POSTGRES_BIN/initdb" /usr/lib/postgresql/*/bin/initdb "$$(command -v initdb)" "$(BIN)/postgres/bin/initdb"; \
	do if [ -x "$$p" ]; then dirname "$$p"; break; fi; done
WITH_POSTGRES := BATON_POSTGRES_BIN="$$($(FIND_POSTGRES))"

.PHONY: build test test-go test-mcp test-sdk test-postgres test-browser test-engines test-agents test-install manual release goreleaser fuzz lint vet bench bench-serve handoffbench screenshots node postgres chromium temporal tools clean

build:
	CGO_ENABLED=0 go build -trimpath -o bin/baton ./cmd/baton

test: test-go test-mcp test-sdk test-postgres test-browser test-engines test-agents test-install

test-go: | tools
	PATH="$$PATH:$(BIN)/tools/bin" BATON_LONG_TESTS=1 go test ./...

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

# once on real Temporal and Restate servers, whose workers are killed. The tests mostly wait, so all run together.
test-engines: build $(SDK_MODULES) $(ENGINE_MODULES) | node temporal
	$(WITH_NODE) npm run build --prefix sdk/js
	$(WITH_NODE) BATON_BIN="$(BIN)/baton" BATON_TEMPORAL="$(BATON_TEMPORAL)" go test -C e2e/engines -count=1 -parallel 8 .

# The real agent clients, against a scripted model.
test-agents: build $(MODULES) | node
	$(WITH_NODE) BATON_BIN="$(BIN)/baton" go test -tags agents -count=1 -timeout 20m ./e2e/agents

# baton as a user gets it: from a release's archive, and with go install from a git URL.
test-install:
	ONLY_AMD64=1 $(MAKE) release
	BATON_DIST="$(BIN)/dist" go test -tags install -count=1 -run Install ./e2e

# Archives, packages and checksums, in bin/dist/.
release: | goreleaser
	"$(GORELEASER)" release --snapshot --clean --parallelism 1

manual:
	go run ./internal/dev/manual

# Each fuzz target in turn, for FUZZTIME. What one finds goes into testdata/, and is a test from then on.
FUZZTIME ?= 30s
fuzz:
	@set -e; git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME); done

lint: $(LINTER) $(MODULES) $(SDK_MODULES) $(ENGINE_MODULES) | node
	$(LINTER) run ./...
	cd e2e/engines && "$(CURDIR)/$(LINTER)" run ./...
	$(WITH_NODE) npm run check --prefix e2e/node
	$(WITH_NODE) npm run check --prefix sdk/js
	$(WITH_NODE) npm run check --prefix e2e/engines
	go mod tidy -diff
	go mod tidy -C e2e/engines -diff

vet:
	go vet -tags agents,browser,install,postgres ./...
	go vet -C e2e/engines ./...
	CGO_ENABLED=0 GOOS=darwin GOARCH=amd64 go vet -trimpath ./...
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go vet -trimpath ./...

# Whole processes, for docs/performance.md. The first run takes half an hour and 5 GB to make its ledgers, in bin/bench/.
SPEED = $(WITH_NODE) BATON_BIN="$(BIN)/baton" BATON_BENCH_DIR="$(BIN)/bench" go test ./e2e/speed -run '^$$' -timeout 2h
bench: build $(MODULES) | node
	$(SPEED) -bench 'Ledger|Claims' -benchtime 101x
	$(SPEED) -bench 'Pass|Peer' -benchtime 5x

# The run that docs/benchmark.md gives. SESSIONS=FOLDER adds labelled sessions to it.
handoffbench: build
	go build -trimpath -o bin/handoffbench ./cmd/handoffbench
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

# Temporal's command line, which has the dev server: conda-forge's.
temporal:
	@set -e; \
	if [ -x "$(BATON_TEMPORAL)" ]; then exit; fi; \
	if [ "$(BATON_TEMPORAL)" = "$(CURDIR)/$(TEMPORAL)" ] && command -v micromamba >/dev/null; then \
		micromamba create -y -q -p "$(BIN)/temporal-$(TEMPORAL_VERSION)" -c conda-forge temporalio-cli=$(TEMPORAL_VERSION); exit; fi; \
	echo "Temporal's command line is missing; install micromamba, or set BATON_TEMPORAL to the full path of temporal" >&2; exit 1

# GoReleaser: conda-forge's.
goreleaser:
	@set -e; \
	if command -v "$(GORELEASER)" >/dev/null; then exit; fi; \
	if command -v micromamba >/dev/null; then \
		micromamba create -y -q -p "$(BIN)/goreleaser-$(GORELEASER_VERSION)" -c conda-forge goreleaser=$(GORELEASER_VERSION); exit; fi; \
	echo "GoReleaser is missing; install micromamba, or set GORELEASER to its program" >&2; exit 1

# Node.js 20 or later: the machine's, else conda-forge's, else the official build.
node:
	@set -e; \
	if $(WITH_NODE) node -e 'process.exit(+(parseInt(process.versions.node) < 20))' 2>/dev/null && \
		$(WITH_NODE) npm --version >/dev/null 2>&1; then exit; fi; \
	if command -v micromamba >/dev/null; then \
		micromamba create -y -q -p "$(BIN)/node" -c conda-forge 'nodejs>=20'; exit; fi; \
	name=node-v$(NODE_VERSION)-$$(uname -s | tr A-Z a-z)-$$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/').tar.gz; \
	mkdir -p bin/node; cd bin/node; \
	curl -fsSL -O "$(NODE_DIST)/v$(NODE_VERSION)/$$name" -O "$(NODE_DIST)/v$(NODE_VERSION)/SHASUMS256.txt"; \
	grep " $$name\$$" SHASUMS256.txt | $$(command -v sha256sum || echo shasum -a 256) -c; \
	tar -xzf "$$name" --strip-components 1; rm "$$name"

# PostgreSQL: the machine's, else Debian's, else conda-forge's.
postgres:
	@set -e; \
	if [ -n "$$($(FIND_POSTGRES))" ]; then exit; fi; \
	if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -q && \
		DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends postgresql; then exit; fi; \
	if command -v micromamba >/dev/null; then \
		micromamba create -y -q -p "$(BIN)/postgres" -c conda-forge postgresql; exit; fi; \
	echo "PostgreSQL is missing; install it, or set BATON_POSTGRES_BIN to the folder of its initdb" >&2; exit 1

# What the manual's examples call: the machine's, else Debian's, else conda-forge's.
tools:
	@set -e; \
	if (PATH="$$PATH:$(BIN)/tools/bin"; command -v jq && command -v curl && command -v sqlite3) >/dev/null; then exit; fi; \
	if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -q && \
		DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends jq curl sqlite3; then exit; fi; \
	if command -v micromamba >/dev/null; then \
		micromamba create -y -q -p "$(BIN)/tools" -c conda-forge jq curl sqlite; exit; fi; \
	echo "jq, curl or sqlite3 is missing; install them" >&2; exit 1

# Chromium: the machine's, else Debian's.
chromium:
	@set -e; \
	if command -v "$${BATON_CHROMIUM:-chromium}" >/dev/null; then exit; fi; \
	if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -q && \
		DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends chromium fonts-inter; then exit; fi; \
	echo "Chromium is missing; install it, or set BATON_CHROMIUM to its program" >&2; exit 1

clean:
	rm -rf bin e2e/node/node_modules e2e/engines/node_modules sdk/js/node_modules sdk/js/dist
