inputSet:
  name: db
  identifier: db
  orgIdentifier: acme
  projectIdentifier: infra
  pipeline:
    identifier: any
    stages:
      - stage:
          identifier: apply
          type: IACM
          spec:
            workspace: db_prod
