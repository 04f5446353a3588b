pipeline:
  name: Release
  identifier: release
  orgIdentifier: default
  projectIdentifier: platform
  stages:
    - stage:
        name: Sign off
        identifier: sign_off
        type: Approval
        timeout: 2h
        spec:
          execution:
            steps:
              - step:
                  type: HarnessApproval
                  name: gate
                  identifier: gate
                  timeout: 12h
                  spec:
                    approvalMessage: Release to production?
                    includePipelineExecutionHistory: true
                    approvers:
                      userGroups:
                        - account.sre
                      minimumCount: 1
                      disallowPipelineExecutor: true
    - stage:
        name: Roll out
        identifier: roll_out
        type: Custom
        spec:
          execution:
            steps:
              - stepGroup:
                  name: canary
                  identifier: canary
                  stepGroupInfra:
                    type: KubernetesDirect
                    spec:
                      connectorRef: account.cluster
                      namespace: delivery
                  steps:
                    - step:
                        type: Run
                        name: smoke
                        identifier: smoke
                        timeout: 10m
                        spec:
                          connectorRef: account.registry
                          image: alpine
                          shell: Sh
                          command: ./smoke.sh
                    # Wait for the change ticket.
                    - step:
                        type: JiraApproval
                        name: ticket
                        identifier: ticket
                        timeout: 4h
                        spec:
                          connectorRef: account.jira
                          issueKey: <+input>
                          approvalCriteria:
                            type: Jexl
                            spec:
                              expression: <+issue.Status> == "Approved"
