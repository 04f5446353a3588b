pipeline:
  name: Any workspace
  identifier: any
  orgIdentifier: acme
  projectIdentifier: infra
  stages:
    - stage:
        name: Apply
        identifier: apply
        type: IACM
        spec:
          workspace: <+input>
          execution:
            steps:
              - step:
                  type: Queue
                  name: Wait for turn
                  identifier: queue
                  timeout: 2h
                  spec:
                    key: <+project.identifier>-<+workspace.identifier>
                    scope: Stage
              - step: {type: IACMTerraformPlugin, name: Init, identifier: init, spec: {command: init}}
              - step: {type: IACMTerraformPlugin, name: Plan, identifier: plan, spec: {command: plan}}
              - step: {type: IACMTerraformPlugin, name: Apply, identifier: apply, spec: {command: apply}}
