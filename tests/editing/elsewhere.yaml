template:
  name: elsewhere
  identifier: elsewhere
  versionLabel: v1
  type: Step
  orgIdentifier: acme
  projectIdentifier: other
  spec: {type: Wait, spec: {duration: 10m}}
