name: diffproof
description: Plans browser QA from a pull request's diff, waits for a person's approval, records the proof and sets a commit status
branding:
  icon: check-square
  color: green

inputs:
  command:
    description: "`plan`, `record` or `publish`; `replay` for every workflow of the checked-out commit; `install` to put diffproof on PATH"
    required: true
  token:
    description: The token for GitHub's API and for fetching
    default: ${{ github.token }}
  bot:
    description: The account that the token belongs to
    default: github-actions[bot]
  context:
    description: The name of the commit status; it may hold `{base}`
    default: diffproof
  pull:
    description: The pull request's number, if not the one that the event is about
  commit:
    description: For `record` and `publish`, the commit that `plan` judged
  base-url:
    description: A preview to record against; it may hold `{pull}` and `{commit}`
  preview:
    description: For `plan`, the environment whose deployment of the commit is recorded
  shards:
    description: For `plan`, the most jobs that the recording is split over
  shard:
    description: For `record` and `replay`, the part to record, as `I/N`
  record-result:
    description: For `publish`, how the recording job ended
  artifacts:
    description: Whether to upload and download the evidence. With `false`, move the folder in the `evidence` output yourself
    default: "true"
  binary:
    description: The path of a diffproof binary, to use instead of a release or a build
  sha256:
    description: The checksum that the release's archive must have, instead of the one in the release's SHA256SUMS
  cache:
    description: >-
      Which jobs may take a built binary from the cache, where there is no release: `read-only`, `all` or `none`.
      Code that runs in `record` can write to the cache, so by default the jobs that write to GitHub build their own
    default: read-only

outputs:
  record:
    description: From `plan`, `true` if the recording should run
    value: ${{ steps.run.outputs.record }}
  pull:
    description: From `plan`, the pull request's number
    value: ${{ steps.run.outputs.pull }}
  commit:
    description: From `plan`, the commit that was judged
    value: ${{ steps.run.outputs.commit }}
  digest:
    description: From `plan`, the plan's digest
    value: ${{ steps.run.outputs.digest }}
  fork:
    description: From `plan`, `true` if the branch is in another repository
    value: ${{ steps.run.outputs.fork }}
  base-url:
    description: From `plan`, the preview's address, if there is one
    value: ${{ steps.run.outputs.base-url }}
  shards:
    description: From `plan`, a JSON list of `I/N` for the recording's matrix
    value: ${{ steps.run.outputs.shards }}
  evidence:
    description: The folder of the evidence
    value: ${{ runner.temp }}/diffproof-evidence

runs:
  using: composite
  steps:
    # Before the binary is installed, so that nothing in an archive can replace it.
    - name: Download the evidence
      if: inputs.command == 'publish' && inputs.artifacts == 'true'
      continue-on-error: true # `publish` reports what is missing
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: diffproof-evidence-*
        merge-multiple: true
        path: ${{ runner.temp }}/diffproof-evidence

    - name: Get a released binary
      id: release
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_COMMAND: ${{ inputs.command }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/install" release

    - name: Look for a cached build
      id: cache
      if: steps.release.outputs.cache-key != ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/diffproof-tool/bin
        key: ${{ steps.release.outputs.cache-key }}

    - name: Build from source
      if: steps.release.outputs.installed != 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/install" build

    # Now, and not when the job ends: by then the branch's code has run.
    - name: Cache the build
      if: steps.release.outputs.cache-key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/diffproof-tool/bin
        key: ${{ steps.release.outputs.cache-key }}

    - name: Run diffproof
      id: run
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.command != 'replay' && inputs.token || '' }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_BOT: ${{ inputs.bot }}
        INPUT_CONTEXT: ${{ inputs.context }}
        INPUT_PULL: ${{ inputs.pull }}
        INPUT_COMMIT: ${{ inputs.commit }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_PREVIEW: ${{ inputs.preview }}
        INPUT_SHARDS: ${{ inputs.shards }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_RECORD_RESULT: ${{ inputs.record-result }}
        INPUT_ARTIFACTS: ${{ inputs.artifacts }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/run"

    - name: Upload the evidence
      if: always() && inputs.artifacts == 'true' && steps.run.outputs.part != ''
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: diffproof-evidence-${{ steps.run.outputs.part }}
        path: ${{ runner.temp }}/diffproof-evidence
        include-hidden-files: true
        if-no-files-found: ignore
        overwrite: true

    # Unzipped, the report opens in the browser.
    - name: Upload the report
      if: always() && inputs.artifacts == 'true' && steps.run.outputs.part != ''
      continue-on-error: true # it is in the evidence too
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: diffproof-report-${{ steps.run.outputs.part }}.html
        path: ${{ runner.temp }}/diffproof-report-${{ steps.run.outputs.part }}.html
        archive: false
        if-no-files-found: ignore
        overwrite: true
