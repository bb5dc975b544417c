MODEL_COMMITS ?= 10

.PHONY: check-model
check-model: ## Explain real commits through llama-server, which must be on PATH: GGUF=model-file REPO=path
	@test -n "$(GGUF)" && test -n "$(REPO)" || { echo "name a model and a repository: make check-model GGUF=model-file REPO=path" >&2; exit 2; }
	go test ./internal/realmodel -count=1 -timeout=2h -v -commits $(MODEL_COMMITS) \
		-gguf "$$(cd "$$(dirname "$(GGUF)")" && pwd)/$$(basename "$(GGUF)")" -repository "$$(cd "$(REPO)" && pwd)"
