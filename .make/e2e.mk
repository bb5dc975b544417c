CACHE ?= .cache
NPM_INSTALL = npm install --no-audit --no-fund --no-package-lock --loglevel=error

# Each folder of internal/e2e/agents pins one agent. Narrow a run with AGENTS=pi RUN=TestPi.
AGENTS ?= $(notdir $(wildcard internal/e2e/agents/*))
E2E_ENV = E2E_AGENTS=$(abspath $(CACHE))/agents E2E_BINARY=$(abspath $(CACHE))/e2e/task-delta
LOOPBACK_ONLY = unshare --map-root-user --net sh -c 'ip link set lo up && exec "$$@"' sh

$(CACHE)/agents/%/installed: internal/e2e/agents/%/package.json
	mkdir -p $(@D) && cp $< $(@D) && cd $(@D) && $(NPM_INSTALL) && touch installed

.PHONY: e2e bench-pi lint-scripts
e2e: $(AGENTS:%=$(CACHE)/agents/%/installed)
	go build -o $(CACHE)/e2e/task-delta ./cmd/task-delta
	go test -tags e2e -c -o $(CACHE)/e2e.test ./internal/e2e
	$(E2E_ENV) $(LOOPBACK_ONLY) $(CACHE)/e2e.test -test.run '$(RUN)' -test.timeout 10m $(E2E_FLAGS)

# The benchmarks that need real Pi, and so no network.
bench-pi: $(CACHE)/agents/pi/installed build
	$(E2E_ENV) E2E_BINARY=$(abspath bin/task-delta) $(LOOPBACK_ONLY) $(MAKE) bench BENCH=pi-real

$(CACHE)/typescript/installed: .ci/typescript/package.json
	mkdir -p $(@D) && cp $< $(@D) && cd $(@D) && $(NPM_INSTALL) --ignore-scripts && touch installed

# The scripts are checked as copies beside the agents' types, since no node_modules lies above them.
lint-scripts: $(CACHE)/typescript/installed
	rm -rf $(<D)/src && mkdir $(<D)/src
	cp $$(find internal/host -name '*.ts') $(<D)/src
	cp .ci/typescript/tsconfig.json .ci/typescript/eslint.config.js $(<D)
	cd $(<D) && node_modules/.bin/tsc && node_modules/.bin/eslint --max-warnings 0 src
