.PHONY: screenshot
screenshot: build ## Redraw docs/overlay.svg from the real binary; needs tmux
	mkdir -p $(CACHE)
	PATH="$(abspath bin):$$PATH" sh -eu internal/screenshot/capture.sh > $(CACHE)/overlay.ansi
	go run ./internal/screenshot < $(CACHE)/overlay.ansi > $(CACHE)/overlay.svg
	mv $(CACHE)/overlay.svg docs/overlay.svg
