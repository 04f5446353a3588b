pipeline:
  name: Network
  identifier: network
  orgIdentifier: acme
  projectIdentifier: infra
  timeout: 8h
  stages:
    - stage:
        name: Provision
        identifier: provision
        type: IACM
        timeout: 3h
        spec:
          workspace: net_prod
          execution:
            steps:
              - step: {type: IACMTerraformPlugin, name: Init, identifier: init, timeout: 10m, spec: {command: init}}
              - step: {type: IACMTerraformPlugin, name: Plan, identifier: plan, timeout: 10m, spec: {command: plan}}
              - step:
                  type: Queue
                  name: Wait for turn
                  identifier: queue
                  timeout: 2h
                  spec:
                    key: <+project.identifier>-<+workspace.identifier>
                    scope: Pipeline
              - step: {type: IACMApproval, name: Review, identifier: review, timeout: 1h, spec: {}}
              - step: {type: IACMTerraformPlugin, name: Apply, identifier: apply, timeout: 30m, spec: {command: apply}}
    - stage:
        name: Verify
        identifier: verify
        type: Custom
        spec:
          execution:
            steps:
              - step: {type: Queue, name: Claim test rig, identifier: claim, timeout: 1h, spec: {key: test-rig, scope: Stage}}
              - parallel:
                  - step: {type: Wait, name: Settle, identifier: settle, spec: {duration: 1m}}
                  - stepGroup:
                      name: Smoke tests
                      identifier: smoke
                      template: {templateRef: smoke, versionLabel: v1}
            rollbackSteps:
              - step: {type: Wait, name: Cool down, identifier: cool, spec: {duration: 5m}}
