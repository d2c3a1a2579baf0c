# A pull request runs its own copy of this file, so it does nothing and may do nothing.
# Its end starts diffproof.yml, which always comes from the default branch.
name: diffproof trigger

on:
  pull_request:
    types: [opened, reopened, synchronize, edited]
  merge_group:

permissions: {}

jobs:
  wake:
    name: Wake the gate
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - run: "true"
