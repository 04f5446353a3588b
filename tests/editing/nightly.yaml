pipeline:
  name: nightly
  identifier: nightly
  orgIdentifier: acme
  projectIdentifier: shop
  variables:
    - {name: zone, type: String, value: '<+input>.allowedValues(north,south)'}
    - {name: owner, type: String, value: <+input>}
  stages:
    - stage:
        name: drift
        identifier: drift
        type: IACM
        spec:
          workspace: net
          execution:
            steps:
              - step: {name: q, identifier: q, type: Queue, spec: {key: net-eu, scope: Stage}}
              - step: {name: init, identifier: init, type: IACMTerraformPlugin, spec: {command: init}}
              - step: {name: plan, identifier: plan, type: IACMTerraformPlugin, spec: {command: plan}}
              - step:
                  name: z
                  identifier: z
                  type: Queue
                  spec:
                    key: dns-<+pipeline.variables.zone>
                    scope: Pipeline
