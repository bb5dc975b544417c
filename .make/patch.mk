COMMITS ?= 1000

.PHONY: check-history
check-history: ## Compare file lists, patches and line counts with Git on a real history: REPO=path
	@test -n "$(REPO)" || { echo "name a repository: make check-history REPO=path" >&2; exit 2; }
	go test ./patch -count=1 -timeout=1h -v -run RealHistory -repository "$$(cd "$(REPO)" && pwd)" -commits $(COMMITS)
