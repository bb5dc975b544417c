version: "2"
run:
  build-tags: [e2e, manual]
  allow-parallel-runners: true
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [task-delta]
linters:
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usetesting]
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      ignore-rules: [cancelled]
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run downward only: cmd, internal, overlay, analysis, patch, snapshot, settings.
    depguard:
      rules:
        public:
          files: ["!**/internal/**", "!**/cmd/**", "!$test"]
          deny:
            - {pkg: task-delta/internal, desc: public packages stand alone}
        analysis:
          files: ["**/analysis/**", "**/patch/**", "**/snapshot/**", "**/settings/**"]
          deny:
            - {pkg: task-delta/overlay, desc: imports run downward}
        patch:
          files: ["**/patch/*.go", "**/snapshot/**", "**/settings/**"]
          deny:
            - {pkg: task-delta/analysis, desc: imports run downward}
        snapshot:
          files: ["**/snapshot/**", "**/settings/**"]
          deny:
            - {pkg: task-delta/patch, desc: imports run downward}
        store:
          files: ["**/snapshot/store/**", "**/settings/**"]
          deny:
            - {pkg: task-delta/snapshot$, desc: imports run downward}
        task:
          files: ["**/internal/task/**", "**/internal/history/**", "**/internal/service/**", "**/internal/report/**"]
          deny:
            - {pkg: task-delta/internal/host, desc: front ends call the task API and never the reverse}
            - {pkg: task-delta/overlay$, desc: front ends call the task API and never the reverse}
        history:
          files: ["**/internal/history/**", "**/internal/service/**", "**/internal/report/**"]
          deny:
            - {pkg: task-delta/internal/task, desc: imports run downward}
        go-git:
          deny:
            - {pkg: github.com/go-git/go-git/v5$, desc: its porcelain writes the user's index and walks ignored folders}
