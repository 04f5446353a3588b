pipeline:
  name: smoke
  identifier: smoke
  orgIdentifier: acme
  projectIdentifier: storefront
  variables:
    - {name: region, type: String, value: <+input>}
    - {name: replicas, type: Number, value: 3}
  stages:
    - stage:
        name: verify
        identifier: verify
        type: Custom
        spec:
          execution:
            steps:
              - step:
                  type: ShellScript
                  name: probe
                  identifier: probe
                  timeout: 10m
                  spec:
                    shell: Bash
                    onDelegate: true
                    source:
                      type: Inline
                      spec:
                        script: ./probe.sh <+pipeline.variables.region>
