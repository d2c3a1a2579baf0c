# Hooks for https://pre-commit.com. They run the `diffproof` on PATH; docs/hooks.md has the set-up.
- id: diffproof-push
  name: diffproof (push)
  description: Refuse a push whose commits have not passed the gate.
  entry: diffproof hook pre-push
  language: system
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: diffproof-merge
  name: diffproof (merge)
  description: Refuse a merge into the base branch that has not passed the gate.
  entry: diffproof hook pre-commit
  language: system
  stages: [pre-merge-commit, pre-commit]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: 3.2.0
