pipeline:
  name: release
  identifier: release
  orgIdentifier: acme
  projectIdentifier: storefront
  stages:
    - stage:
        name: ship
        identifier: ship
        type: Custom
        spec:
          execution:
            steps:
              - stepGroup:
                  name: rollout
                  identifier: rollout
                  stepGroupInfra:
                    type: KubernetesDirect
                    spec: {connectorRef: account.k8s, namespace: builds}
                  steps:
                    - step:
                        type: JiraApproval
                        name: ticket
                        identifier: ticket
                        timeout: 1h
                        spec:
                          connectorRef: account.jira
                          issueKey: <+input>
                          approvalCriteria:
                            type: Jexl
                            spec:
                              expression: <+issue.Status> == "Approved"
                    - step:
                        type: Run
                        name: publish
                        identifier: publish
                        timeout: 10m
                        spec:
                          connectorRef: account.images
                          image: alpine
                          shell: Sh
                          command: ./publish.sh
