CACHE ?= .cache
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
GO_BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'

.PHONY: build test lint bench
build:
	$(GO_BUILD) -o bin/task-delta ./cmd/task-delta

test:
	go test ./...

lint: lint-scripts
	golangci-lint run

# BENCH is a pattern for the groups to run. The peer is the Git on PATH.
REPOS ?= $(CACHE)/repos
bench: build
	go build -o $(CACHE)/bench ./internal/bench
	GOCACHE=$$(go env GOCACHE) $(CACHE)/bench -binary $(abspath bin/task-delta) -repos $(abspath $(REPOS)) -only '$(BENCH)'

include $(wildcard .make/*.mk)
