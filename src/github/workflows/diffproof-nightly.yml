# Replays every workflow in the default branch's map, so that the flows keep working after the merge.
name: diffproof nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: diffproof-nightly

jobs:
  replay:
    name: Replay every workflow
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: read # the code
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # Set up what your app needs here. Pass the map's secrets as `env:` of the next step.
      - uses: REPLACE-WITH-OWNER/diffproof@REPLACE-WITH-COMMIT
        with:
          command: replay
