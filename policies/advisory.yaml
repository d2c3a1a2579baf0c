# For trying the gate: it records, tells the truth and blocks nothing.
version: 1
extends: default
require_approval: false
enforce: false
