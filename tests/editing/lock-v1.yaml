template:
  name: lock
  identifier: lock
  versionLabel: v9
  type: Step
  orgIdentifier: acme
  projectIdentifier: shop
  spec:
    type: Queue
    spec: {key: shared, scope: Stage}
