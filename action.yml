name: Proofmark
description: Runs the gate, retries an outage, keeps the judges' cache, and keeps a pull request comment up to date.
branding: { icon: check-circle, color: green }

inputs:
  paths:
    description: Definitions, eval files and folders. By default, the whole working directory.
    default: ""
  args:
    description: More flags for `proofmark run`, such as `--timeout 10m --budget 5`. No shell reads them.
    default: ""
  working-directory:
    description: The project's folder.
    default: "."
  command:
    description: What starts Proofmark, such as `poetry run proofmark`. By default, the copy that the project installed.
    default: ""
  baseline:
    description: The branch that baselines are read from, or `none` for the checked-out files. By default, the target branch.
    default: ""
  retries:
    description: How often a run is resumed after an outage.
    default: "2"
  retry-wait:
    description: The seconds to wait before each retry.
    default: "30"
  cache:
    description: Whether to keep the judges' verdicts between runs.
    default: "true"
  comment:
    description: Whether to comment on the pull request.
    default: "true"
  name:
    description: The comment's title. Gates with different names have different comments.
    default: ""
  token:
    description: Writes the comment, for which it needs write access to pull requests.
    default: ${{ github.token }}

outputs:
  classification:
    description: One of pass, regression, config_error, harness_error and inconclusive. It is empty if the gate never started.
    value: ${{ steps.gate.outputs.classification }}
  runs:
    description: The folder that holds the run folders.
    value: ${{ steps.gate.outputs.runs }}

# Inputs reach the scripts as variables, and are never written into a command.
runs:
  using: composite
  steps:
    # The runner's own Node.js runs the scripts, so the project needs none.
    - id: node
      name: Find Node.js
      uses: actions/github-script@v8
      with:
        script: return process.execPath
        result-encoding: string

    - id: prepare
      name: Prepare the gate
      shell: bash
      run: exec "$ACTION_NODE" "$GITHUB_ACTION_PATH/action/prepare.js"
      env:
        ACTION_NODE: ${{ steps.node.outputs.result }}
        ACTION_MATRIX: ${{ toJSON(matrix) }}
        ACTION_PATHS: ${{ inputs.paths }}
        ACTION_ARGS: ${{ inputs.args }}
        ACTION_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        ACTION_COMMAND: ${{ inputs.command }}
        ACTION_BASELINE: ${{ inputs.baseline }}
        ACTION_RETRIES: ${{ inputs.retries }}
        ACTION_RETRY_WAIT: ${{ inputs.retry-wait }}
        ACTION_CACHE: ${{ inputs.cache }}
        ACTION_COMMENT: ${{ inputs.comment }}
        ACTION_NAME: ${{ inputs.name }}

    # This takes down the last verdict, in case the runner is lost before the next one.
    - name: Say that the gate has started
      if: steps.prepare.outputs.comment == 'true'
      continue-on-error: true
      shell: bash
      run: exec "$ACTION_NODE" "$GITHUB_ACTION_PATH/action/comment.js" started
      env:
        ACTION_NODE: ${{ steps.node.outputs.result }}
        ACTION_FOLDER: ${{ steps.prepare.outputs.folder }}
        ACTION_TOKEN: ${{ inputs.token }}
        NODE_USE_ENV_PROXY: "1"

    - name: Restore the cache
      if: steps.prepare.outputs.cache-path != ''
      continue-on-error: true
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.prepare.outputs.cache-path }}
        key: ${{ steps.prepare.outputs.cache-prefix }}${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: |
          ${{ steps.prepare.outputs.cache-prefix }}
          proofmark-judges-

    - id: gate
      name: Run the gate
      shell: bash
      run: exec "$ACTION_NODE" "$GITHUB_ACTION_PATH/action/gate.js"
      env:
        ACTION_NODE: ${{ steps.node.outputs.result }}
        ACTION_FOLDER: ${{ steps.prepare.outputs.folder }}

    - name: Comment on the pull request
      if: always() && steps.prepare.outputs.comment == 'true'
      continue-on-error: true
      shell: bash
      run: exec "$ACTION_NODE" "$GITHUB_ACTION_PATH/action/comment.js" ended
      env:
        ACTION_NODE: ${{ steps.node.outputs.result }}
        ACTION_FOLDER: ${{ steps.prepare.outputs.folder }}
        ACTION_TOKEN: ${{ inputs.token }}
        NODE_USE_ENV_PROXY: "1"

    # actions/cache alone saves only when the job passes, and a failed gate is the one that will be run again.
    - name: Save the cache
      if: always() && steps.gate.outputs.save-cache == 'true'
      continue-on-error: true
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.prepare.outputs.cache-path }}
        key: ${{ steps.prepare.outputs.cache-prefix }}${{ github.run_id }}-${{ github.run_attempt }}
