template:
  name: Smoke tests
  identifier: smoke
  versionLabel: v1
  type: StepGroup
  orgIdentifier: acme
  projectIdentifier: infra
  spec:
    stageType: Custom
    stepGroupInfra: {type: KubernetesDirect, spec: {connectorRef: cluster, namespace: tests}}
    steps:
      - step: {type: Run, name: Ping, identifier: ping, timeout: 5m, spec: {shell: Sh, command: ./ping}}
      - step: {type: Run, name: Trace, identifier: trace, timeout: 5m, spec: {shell: Sh, command: ./trace}}
