inputSet:
  name: net
  identifier: net
  orgIdentifier: acme
  projectIdentifier: infra
  pipeline:
    identifier: any
    stages:
      - stage:
          identifier: apply
          type: IACM
          spec:
            workspace: net_prod
