# Nothing passes on trust.
version: 1
extends: default
lock_new_tests: true
flaky_fails: true
questions_block: true
left_out_p0_blocks: true
untouched_p0_fails: true
