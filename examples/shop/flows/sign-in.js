await step('Enter the email and password', async () => {
  await page.getByLabel('Email').fill('shopper@example.com');
  await page.getByLabel('Password').fill(secrets.SHOP_PASSWORD);
});

await step('Sign in', async () => {
  await page.getByRole('button', { name: 'Sign in' }).click();
  await expect(page.getByText('Signed in as shopper@example.com')).toBeVisible();
});
