template:
  name: Deploy
  identifier: deploy
  versionLabel: v2
  type: Stage
  orgIdentifier: default
  projectIdentifier: platform
  spec:
    type: Custom
    spec:
      execution:
        steps:
          - step:
              type: ShellScript
              name: Push
              identifier: push
              timeout: <+input>
              spec:
                shell: Bash
                onDelegate: true
                source: {type: Inline, spec: {script: ./push.sh}}
