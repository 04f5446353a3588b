template:
  name: deploy
  identifier: deploy
  versionLabel: "1"
  type: Stage
  orgIdentifier: acme
  spec:
    type: Custom
    variables:
      - {name: fixed, type: String, value: one}
      - {name: target, type: String, value: <+input>}
    spec:
      execution:
        steps:
          - step: {name: rest, identifier: rest, type: Wait, spec: {duration: 10m}}
          - parallel:
              - step: {name: soak, identifier: soak, type: Wait, spec: {duration: <+input>}}
