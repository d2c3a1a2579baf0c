# Every key of a policy, with its default. Your own policy names a preset in `extends`,
# and sets the keys that differ.
version: 1

# Approval
require_approval: true # a person accepts each plan
low_risk: none # P2 or P1: a plan with nothing above it, and no question or finding, needs no approval
record_before_approval: false # record at once; approval then holds only the merge
approval_follows_workflows: false # on one branch, an approval lasts while the workflows stay the same

# Tests
lock_new_tests: false # a new test file needs `unlock` too
allow_added_cases: false # test cases may be added to existing files
locked_paths: [] # more locks, in the syntax of .agentignore
review_command: null # the reviewer that `locks review` runs

# Verdict
flaky_fails: false # a workflow that fails and then passes
questions_block: false # a question needs an edit to the map, or `waive`
left_out_p0_blocks: false # a P0 page that cannot be entered needs an edit to the map, or `waive`
enforce: true # false: report the verdict, and exit 0

# Changed lines
coverage: true # find out which changed lines ran
min_coverage: 0 # the percentage of changed lines that must run, of those that can be observed
untouched_p0_fails: false # a P0 workflow that ran none of its changed lines

# Comparing with the base
compare_passing: true # false: a workflow is run on the base only when it fails on the head
differences_block: [] # any of outline, pixels, requests, console and layout: such a difference needs `waive`

# Hooks and pull requests
pre_push: gate # or `locks`, to check only those
author_may_approve: true # the author of a pull request may approve it
require_code_owner: false # `unlock` and `waive` need a code owner
record_forks: false # run the code of pull requests from forks, once approved
