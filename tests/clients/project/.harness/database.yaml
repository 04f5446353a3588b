pipeline:
  name: database
  identifier: database
  orgIdentifier: acme
  projectIdentifier: storefront
  stages:
    - stage:
        name: provision
        identifier: provision
        type: IACM
        timeout: 30m # Covers the review.
        spec:
          workspace: shop_database
          platform: {os: Linux, arch: Amd64}
          runtime: {type: Cloud, spec: {}}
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
