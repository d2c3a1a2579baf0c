# The gate. Require the commit status "diffproof" in branch protection, and not these jobs.
name: diffproof

on: # zizmor: ignore[dangerous-triggers] no job checks out the branch, and the one that runs it cannot write
  workflow_run:
    workflows: [diffproof trigger]
    types: [completed]
  issue_comment:
    types: [created, edited, deleted]

permissions: {}

jobs:
  plan:
    name: Plan
    if: >-
      github.event_name == 'workflow_run' || (github.event.issue.pull_request &&
      (contains(github.event.comment.body, '/diffproof') || contains(github.event.changes.body.from, '/diffproof')) &&
      !startsWith(github.event.comment.body, '<!-- diffproof'))
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read # the branch, as git objects
      pull-requests: write # the comment
      statuses: write # the status
    outputs:
      record: ${{ steps.plan.outputs.record }}
      pull: ${{ steps.plan.outputs.pull }}
      commit: ${{ steps.plan.outputs.commit }}
      shards: ${{ steps.plan.outputs.shards }}
      base-url: ${{ steps.plan.outputs.base-url }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: plan
        uses: REPLACE-WITH-OWNER/diffproof@REPLACE-WITH-COMMIT
        with:
          command: plan
          shards: 1

  record:
    name: Record
    needs: plan
    if: needs.plan.outputs.record == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # The branch's code runs here. Never give this job a permission to write.
    permissions:
      contents: read # the branch
      pull-requests: read # the approval
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards || '["1/1"]') }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # Set up what your app needs here, without a cache. Pass the map's secrets as `env:` of the next step.
      - uses: REPLACE-WITH-OWNER/diffproof@REPLACE-WITH-COMMIT
        with:
          command: record
          pull: ${{ needs.plan.outputs.pull }}
          commit: ${{ needs.plan.outputs.commit }}
          base-url: ${{ needs.plan.outputs.base-url }}
          shard: ${{ matrix.shard }}

  publish:
    name: Publish
    needs: [plan, record]
    if: always() && needs.plan.outputs.record == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      actions: read # links to the evidence
      contents: read # the branch, as git objects
      pull-requests: write # the comment
      statuses: write # the status
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: REPLACE-WITH-OWNER/diffproof@REPLACE-WITH-COMMIT
        with:
          command: publish
          pull: ${{ needs.plan.outputs.pull }}
          commit: ${{ needs.plan.outputs.commit }}
          base-url: ${{ needs.plan.outputs.base-url }}
          record-result: ${{ needs.record.result }}
