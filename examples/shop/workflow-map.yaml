version: 1

apps:
  - root: .
    static: site
    env:
      SHOP_PASSWORD: two-sugars-please # a real app reads this from the environment, or from `env_files`
    pages:
      /orders.html: { needs: sign-in }

secrets: [SHOP_PASSWORD]

workflows:
  - id: sign-in
    title: Sign in
    entry: /sign-in.html
    script: flows/sign-in.js

  - id: checkout
    title: Buy two teas
    priority: P0
    entry: /
    routes: [/cart.html, /checkout.html]
    needs: sign-in
    script: flows/checkout.js
    checks:
      - text: Thank you
      - url: /orders.html
      - kept: Order 1001
