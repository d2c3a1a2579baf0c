version: 1
policy: policy.yaml
apps:
  - root: .
    static: .
workflows:
  - id: home
    entry: /
    checks:
      - text: After
