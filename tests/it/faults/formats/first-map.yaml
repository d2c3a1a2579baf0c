# What diffproof cannot read from the code. Every key is optional.
# Pages are found by themselves (see `diffproof routes`), and each one that a diff reaches is a workflow.
version: 1

# default, strict, agents, advisory, or the path of your own. Like `ignore` and `allow`, it is read from the
# base branch, so it counts once this file is merged.
policy: default

apps:
  - root: . # HTML, 1 page
    static: . # served by diffproof
    # pages:
    #   /account/**: { needs: sign-in }
    #   /old: { skip: Redirects to the docs }

# secrets: [TEST_PASSWORD] # environment variables that scripts may read; masked in all evidence
# workflows:
#   - id: sign-in
#     entry: /login
#     script: flows/sign-in.js # from the repository's root; Playwright's API, with no imports:
#     #   await page.getByLabel('Email').fill('qa@example.com');
#     #   await page.getByLabel('Password').fill(secrets.TEST_PASSWORD);
#     #   await page.getByRole('button', { name: 'Sign in' }).click();
#     checks:
#       - text: Sign out

# ignore: [cron/**] # not this gate's job
# generated: [src/routes.gen.ts] # rewritten by the app's own tools while it runs
# allow: [{ console: ResizeObserver loop, reason: Browser noise }]
