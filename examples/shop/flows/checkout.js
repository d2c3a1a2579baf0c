await step('Add two green teas', async () => {
  await page.getByRole('button', { name: 'Add Green tea' }).click();
  await page.getByRole('button', { name: 'Add Green tea' }).click();
  await expect(page.getByRole('status')).toHaveText('Added Green tea to your cart.');
});

await step('Review the cart', async () => {
  await page.getByRole('link', { name: 'Cart' }).click();
  await expect(page.getByText('Total:')).toHaveText('Total: $29.00');
});

await step('Give an address', async () => {
  await page.getByRole('link', { name: 'Check out' }).click();
  await page.getByLabel('Address').fill('1 Kettle Lane');
});

await step('Pay', async () => {
  await page.getByRole('button', { name: 'Pay now' }).click();
  await expect(page.getByRole('heading', { name: 'Your orders' })).toBeVisible();
});
