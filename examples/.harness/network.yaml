pipeline:
  name: Network
  identifier: network
  orgIdentifier: default
  projectIdentifier: platform
  stages:
    - stage:
        name: Provision
        identifier: provision
        type: IACM
        spec:
          workspace: net_prod
          platform:
            os: Linux
            arch: Amd64
          runtime:
            type: Cloud
            spec: {}
          execution:
            steps:
              - step:
                  type: IACMTerraformPlugin
                  name: init
                  identifier: init
                  timeout: 10m
                  spec:
                    command: init
              - step:
                  type: IACMTerraformPlugin
                  name: plan
                  identifier: plan
                  timeout: 10m
                  spec:
                    command: plan
              # One run at a time.
              - step:
                  type: Queue
                  name: queue
                  identifier: queue
                  timeout: 2h
                  spec:
                    key: net_prod
                    scope: Stage
              - step:
                  type: IACMApproval
                  name: review
                  identifier: review
                  timeout: 1h
                  spec:
                    autoApprove: false
              - step:
                  type: IACMTerraformPlugin
                  name: apply
                  identifier: apply
                  timeout: 10m
                  spec:
                    command: apply
