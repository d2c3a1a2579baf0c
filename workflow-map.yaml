# This repository gates its own example shop.
version: 1

apps:
  - root: examples/shop
    static: site
    env:
      SHOP_PASSWORD: two-sugars-please
    pages:
      /orders.html: { needs: sign-in }

secrets: [SHOP_PASSWORD]

# diffproof itself is checked by .ci/run.
ignore: [src, docs, .github, .claude-plugin, examples/routines, build.rs, tests, scripts, hooks, plugin, policies, schemas, .ci, "Cargo.*", "*.toml", "*.yml", "*.mjs", "*.json"]

workflows:
  - id: sign-in
    title: Sign in
    entry: /sign-in.html
    script: examples/shop/flows/sign-in.js

  - id: checkout
    title: Buy two teas
    priority: P0
    entry: /
    routes: [/cart.html, /checkout.html]
    needs: sign-in
    script: examples/shop/flows/checkout.js
    checks:
      - text: Thank you
      - url: /orders.html
      - kept: Order 1001
