version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gochecknoinits
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        - (*bufio.Writer).WriteString # Flush repeats the error
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print.*|print|println|os\.Exit|log\.(Fatal|Print|Panic).*)$
          msg: library code never prints or exits
    depguard:
      rules:
        pure:
          files: ["**/controls/**", "**/evidence/**", "!$test", "!**/controlstest/**"]
          deny:
            - { pkg: os, desc: controls and evidence touch no file }
            - { pkg: net, desc: controls and evidence touch no network }
            - { pkg: github.com/tieout/tieout/store, desc: imports run towards controls }
            - { pkg: github.com/tieout/tieout/mcpadapter, desc: imports run towards controls }
        controls:
          files: ["**/controls/**", "!$test"]
          deny:
            - { pkg: github.com/tieout/tieout/evidence, desc: imports run towards controls }
        store:
          files: ["**/store/**", "!$test"]
          deny:
            - { pkg: github.com/tieout/tieout/mcpadapter, desc: store and mcpadapter never import each other }
        mcpadapter:
          files: ["**/mcpadapter/**", "!$test", "!**/mcptest/**"]
          deny:
            - { pkg: github.com/tieout/tieout/store, desc: store and mcpadapter never import each other }
        library:
          files: ["!**/examples/**", "!$test"]
          deny:
            - { pkg: github.com/tieout/tieout/examples, desc: the library links no program }
        product:
          files: ["!$test", "!**/*test/**"]
          deny:
            - { pkg: github.com/tieout/tieout/controls/controlstest, desc: for tests only }
            - { pkg: github.com/tieout/tieout/store/storetest, desc: for tests only }
            - { pkg: github.com/tieout/tieout/mcpadapter/mcptest, desc: for tests only }
            - { pkg: github.com/google/go-cmp, desc: for tests only }
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: (^examples/|_test\.go$)
        linters: [forbidigo]
formatters:
  enable: [gofmt]
