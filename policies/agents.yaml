# For teams whose agents push all day. A pull request from a fork gets the default policy.
version: 1
extends: default
record_before_approval: true
approval_follows_workflows: true
allow_added_cases: true
pre_push: locks
