# require_serial hands all the files to one process, which reads the project once.
- id: harnesslint
  name: harnesslint
  description: Check Harness pipelines. Builds harnesslint from source and never writes.
  entry: harnesslint check
  language: rust
  files: (?i)\.(ya?ml|tf|tofu|tftpl|tpl)$
  require_serial: true

- id: harnesslint-system
  name: harnesslint
  description: Check Harness pipelines with the harnesslint on PATH. Never writes.
  entry: harnesslint check
  language: system
  files: (?i)\.(ya?ml|tf|tofu|tftpl|tpl)$
  require_serial: true

- id: harnesslint-fix
  name: harnesslint --fix
  description: Apply the safe fixes to Harness pipelines. Builds harnesslint from source.
  entry: harnesslint check --fix
  language: rust
  files: (?i)\.(ya?ml|tf|tofu|tftpl|tpl)$
  require_serial: true
