CACHE ?= .cache
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
GO_BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'

.PHONY: build test lint
build:
	$(GO_BUILD) -o bin/task-delta ./cmd/task-delta

test:
	go test ./...

lint: lint-scripts
	golangci-lint run

include $(wildcard .make/*.mk)
