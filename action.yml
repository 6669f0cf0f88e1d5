name: cuwhy
description: Says why a CUDA job failed, from its GPU core dumps and logs, on the job's page.
inputs:
  paths:
    description: Files, folders or globs, one to a line. Those that do not exist are passed over.
    required: true
  include:
    description: In folders, read only the files that match these patterns, one to a line.
    default: ""
  redact:
    description: Leave the values of tensors, and the lines of logs, out of every report.
    default: "false"
  fail-on-finding:
    description: Fail the step if there is a finding.
    default: "true"
  program:
    description: A cuwhy to use. Without one, it is built, which needs Debian or Ubuntu.
    default: ""
outputs:
  found:
    description: Whether there is a finding, as true or false.
    value: ${{ steps.diagnose.outputs.found }}
  reports:
    description: The folder with report.json, report.sarif and junit.xml.
    value: ${{ steps.diagnose.outputs.reports }}
runs:
  using: composite
  steps:
    - name: Build cuwhy
      if: inputs.program == ''
      shell: bash
      run: env -u CI "$GITHUB_ACTION_PATH/bootstrap"
    - name: Diagnose
      id: diagnose
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/github-step"'
      env:
        CUWHY_PATHS: ${{ inputs.paths }}
        CUWHY_INCLUDE: ${{ inputs.include }}
        CUWHY_REDACT: ${{ inputs.redact }}
        CUWHY_FAIL: ${{ inputs.fail-on-finding }}
        CUWHY: ${{ inputs.program }}
