pipeline:
  name: cluster
  identifier: cluster
  orgIdentifier: acme
  projectIdentifier: storefront
  stages:
    - stage:
        name: provision
        identifier: provision
        type: IACM
        spec:
          workspace: shop_cluster
          platform: {os: Linux, arch: Amd64}
          runtime: {type: Cloud, spec: {}}
          execution:
            steps:
              - step:
                  type: Queue
                  name: queue
                  identifier: queue
                  timeout: 2h
                  spec:
                    key: shop-cluster
                    scope: Stage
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
              - step:
                  type: IACMTerraformPlugin
                  name: apply
                  identifier: apply
                  timeout: 10m
                  spec:
                    command: apply
