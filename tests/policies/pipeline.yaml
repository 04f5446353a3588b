pipeline:
  name: Release
  identifier: release
  orgIdentifier: default
  projectIdentifier: platform
  description:
  tags: {team: payments}
  timeout: 1h 30m
  stages:
    - stage:
        name: Build it
        identifier: build
        type: CI
        spec:
          cloneCodebase: true
          platform: {os: Linux, arch: Amd64}
          runtime: {type: Cloud, spec: {}}
          execution:
            steps:
              - step:
                  type: Run
                  name: Unit tests
                  identifier: test
                  timeout: 90m
                  strategy: {parallelism: 3}
                  spec: {shell: Sh, command: make test, image: "rust:latest", connectorRef: hub}
    - parallel:
        - stage:
            name: Ship
            identifier: ship
            template:
              templateRef: deploy
              versionLabel: v2
              templateInputs:
                type: Custom
                spec:
                  execution:
                    steps:
                      - step: {identifier: push, type: ShellScript, timeout: 5m}
        - stage:
            name: Cool down
            identifier: cool_down
            type: Custom
            spec:
              execution:
                steps:
                  - step: {type: Wait, name: Pause, identifier: test, spec: {duration: <+input>}}
