.PHONY: lint-workflows
lint: lint-workflows
lint-workflows: ## Check the GitHub Actions examples in docs/ci.md with actionlint
	rm -rf $(CACHE)/workflows && mkdir -p $(CACHE)/workflows
	awk '/^## /{github = /GitHub/} /^```/{n++; yaml = /yaml/; next} github && yaml {print >("$(CACHE)/workflows/" n ".yml")}' docs/ci.md
	actionlint $(CACHE)/workflows/*.yml
