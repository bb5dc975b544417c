CACHE ?= .cache
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
BINARY = $(abspath bin/task-delta)
NPM_INSTALL = mkdir -p $(@D) && cp $< $(@D) && cd $(@D) && npm install --no-audit --no-fund --no-package-lock --loglevel=error

.PHONY: build demo test test-git fuzz lint lint-go lint-scripts lint-workflows e2e bench bench-pi \
	check-history check-model cross dist check-dist screenshot

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o $(BINARY) ./cmd/task-delta

demo: build
	sh .ci/demo.sh $(BINARY)

# Tests

test:
	go test ./...

# The tests whose answers depend on the Git on PATH.
test-git:
	go test -count=1 ./snapshot/... ./patch ./internal/task ./cmd/task-delta

FUZZTIME ?= 20s
fuzz:
	for package in $$(go list ./...); do \
		for target in $$(go test $$package -list '^Fuzz' | grep '^Fuzz'); do \
			go test $$package -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s || exit; \
		done; \
	done

# Each folder of internal/e2e/agents pins one agent. Narrow a run with AGENTS=pi RUN=TestPi.
AGENTS ?= $(notdir $(wildcard internal/e2e/agents/*))
OFFLINE = E2E_AGENTS=$(abspath $(CACHE))/agents E2E_BINARY=$(BINARY) unshare --map-root-user --net sh -c 'ip link set lo up && exec "$$@"' sh
e2e: $(AGENTS:%=$(CACHE)/agents/%/installed) build
	go test -tags e2e -c -o $(CACHE)/e2e.test ./internal/e2e
	$(OFFLINE) $(CACHE)/e2e.test -test.run '$(RUN)' -test.timeout 10m $(E2E_FLAGS)

$(CACHE)/agents/%/installed: internal/e2e/agents/%/package.json
	$(NPM_INSTALL) && touch installed

# Compares file lists, patches and line counts with Git's on a real history.
COMMITS ?= 1000
check-history:
	$(if $(REPO),,$(error name a repository: make check-history REPO=path))
	go test ./patch -count=1 -timeout=1h -v -run RealHistory -repository $(abspath $(REPO)) -commits $(COMMITS)

# Explains real commits through llama-server, which must be on PATH.
MODEL_COMMITS ?= 10
check-model:
	$(if $(and $(GGUF),$(REPO)),,$(error name a model and a repository: make check-model GGUF=model-file REPO=path))
	go test ./internal/realmodel -count=1 -timeout=2h -v -commits $(MODEL_COMMITS) -gguf $(abspath $(GGUF)) -repository $(abspath $(REPO))

# Linters

lint: lint-go lint-scripts lint-workflows

lint-go:
	golangci-lint run
	go mod tidy -diff

# The TypeScript is checked as copies beside the agents' types, since no node_modules lies above it.
lint-scripts: $(CACHE)/typescript/installed
	rm -rf $(<D)/src && mkdir $(<D)/src
	cp $$(find internal/host -name '*.ts') $(<D)/src
	cp .ci/typescript/tsconfig.json .ci/typescript/eslint.config.js $(<D)
	cd $(<D) && node_modules/.bin/tsc && node_modules/.bin/eslint --max-warnings 0 src
	shellcheck --shell=sh .ci/run $$(git ls-files '*.sh')

$(CACHE)/typescript/installed: .ci/typescript/package.json
	$(NPM_INSTALL) --ignore-scripts && touch installed

# The GitHub Actions examples in docs/ci.md.
lint-workflows:
	rm -rf $(CACHE)/workflows && mkdir -p $(CACHE)/workflows
	awk '/^## /{github = /GitHub/} /^```/{n++; yaml = /yaml/; next} github && yaml {print >("$(CACHE)/workflows/" n ".yml")}' docs/ci.md
	actionlint $(CACHE)/workflows/*.yml

# Benchmarks. BENCH is a pattern for the groups to run; the peers are the programs on PATH.

REPOS ?= $(CACHE)/repos
bench: build
	go build -o $(CACHE)/bench ./internal/bench
	GOCACHE=$$(go env GOCACHE) $(CACHE)/bench -binary $(BINARY) -repos $(abspath $(REPOS)) -only '$(BENCH)'

# The group that needs real Pi, and so no network.
bench-pi: $(CACHE)/agents/pi/installed build
	$(OFFLINE) $(MAKE) bench BENCH=pi-real

# Packages

# Compiles, links and vets each platform, tests included. The flags save a third of the time.
cross:
	export CGO_ENABLED=0 GOFLAGS="'-gcflags=all=-N -l -dwarf=false'"; \
	for platform in $(PLATFORMS); do \
		echo $$platform; \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		go build -o /dev/null ./cmd/task-delta && go vet ./... || exit; \
	done

dist:
	sh .ci/dist/build.sh '$(VERSION)' $(PLATFORMS)

check-dist:
	sh .ci/dist/check.sh

# Redraws docs/overlay.svg from the real binary, in tmux.
screenshot: build
	mkdir -p $(CACHE)
	PATH="$(dir $(BINARY)):$$PATH" sh -eu internal/screenshot/capture.sh >$(CACHE)/overlay.ansi
	go run ./internal/screenshot <$(CACHE)/overlay.ansi >$(CACHE)/overlay.svg
	mv $(CACHE)/overlay.svg docs/overlay.svg
