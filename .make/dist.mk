PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

.PHONY: dist check-dist cross demo

# Archives, Debian packages and checksums, in dist/.
dist:
	sh .ci/dist/build.sh '$(VERSION)' $(PLATFORMS)

# Installs what "make dist" built in each way that a user would, and runs it.
check-dist:
	sh .ci/dist/check.sh

# Compiles, links and vets each platform, tests included. The flags save a third of the time.
cross:
	export CGO_ENABLED=0 GOFLAGS="-buildvcs=false '-gcflags=all=-N -l -dwarf=false'"; \
	for platform in $(PLATFORMS); do \
		echo $$platform; \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		go build -o /dev/null ./cmd/task-delta && go vet ./... || exit; \
	done

demo: build
	sh .ci/demo.sh bin/task-delta
