template:
  name: lock
  identifier: lock
  versionLabel: v10
  type: Step
  orgIdentifier: acme
  projectIdentifier: shop
  spec:
    type: Queue
    timeout: 2h
    spec:
      key: <+input>
      scope: <+input>.default(Stage).allowedValues(Pipeline,Stage)
