version: "2"

run:
  timeout: 20m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocognit
    - gocritic
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        domain:
          files: ["${config-path}/domain/**", "!$test"]
          deny:
            - { pkg: signpost/app, desc: the domain knows no way in }
            - { pkg: signpost/infra, desc: the domain declares interfaces and infra fills them }
            - { pkg: github.com/gofiber, desc: Fiber lives in app }
            - { pkg: gorm.io, desc: GORM lives in infra }
            - { pkg: net/http, desc: the domain uses no network }
        infra:
          files: ["${config-path}/infra/**", "!$test"]
          deny:
            - { pkg: signpost/app, desc: an adapter knows no way in }
            - { pkg: github.com/gofiber, desc: Fiber lives in app }
        app:
          files: ["${config-path}/app/**", "!${config-path}/app/cli/**", "!${config-path}/app/wire/**", "!$test"]
          deny:
            - { pkg: signpost/infra, desc: only app/wire and the commands know the adapters }
    forbidigo:
      forbid:
        - { pattern: '^rapid\.Check$', msg: "use seeded.Check, which draws the same cases on every run" }
    gocognit:
      min-complexity: 25
    misspell:
      locale: UK
      mode: restricted # comments only: HTTP, CSS and Go itself spell the American way
      ignore-rules: [fiber, colors] # the web framework, and a package that is named as CSS spells it
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [signpost]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
