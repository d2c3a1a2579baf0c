//! No password, secret, cookie or token reaches the evidence.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Desk, unzip};

pub(super) const KEY: &str = "Qz7 key&<\"/é-Xk41";
const PASSWORD: &str = "Vv9 pass+word-Jm52";

/// The page spreads what it is given over URLs, bodies, headers, the console and its own text.
const SIGN_IN: &str = r#"<h1>Sign in</h1><input type=password aria-label=Password id=p><input aria-label=Key id=k><p id=o></p>
<button onclick="go()">Go</button><script>async function go() {
  console.log(p.value, JSON.stringify({ key: k.value }), btoa('ada:' + p.value));
  const { access_token } = await (await fetch('/in.json?cookie=sid%3Dcookie-Hh63-value&key=' + encodeURIComponent(k.value),
    { method: 'POST', body: new URLSearchParams({ pw: p.value, key: k.value }) })).json();
  await fetch('/', { headers: { authorization: 'Bearer ' + access_token } });
  o.textContent = ['Done', k.value, document.cookie, access_token].join(' ');
}</script>"#;

const UNSENT: &str = r#"<meta name="csrf-token" content="meta-Mm85-value"><h1>Form</h1>
<form><input value='form-Ff96-value' type="hidden" name="csrfmiddlewaretoken"></form>"#;

#[test]
fn secrets_are_masked_in_every_file_and_in_what_is_printed() {
    let desk = Desk::with(&[
        ("/", SIGN_IN),
        ("/form", UNSENT),
        ("/in.json", r#"{"access_token":"token-Tt74-value"}"#),
    ]);
    desk.repo.write("workflow-map.yaml", "secrets: [SHOP_KEY]");
    let session = desk.start_session();
    let sign_in = format!(
        "await page.goto('/form'); await expect(page.locator('form')).toBeAttached(); await page.waitForLoadState('networkidle');
        await page.goto('/'); await page.getByLabel('Password').fill('{PASSWORD}'); await page.getByLabel('Key').fill(secrets.SHOP_KEY);
        await page.click('button'); await expect(page.locator('#o')).toContainText('Done');
        await expect(page.getByLabel('Key')).toHaveCSS('-webkit-text-security', 'disc');
        expect('{PASSWORD}'.length).toBeGreaterThan(8);
        console.log(String(await page.snapshotForAI()), secrets.SHOP_KEY)"
    );
    let first =
        desk.step(&session, "Sign in", &sign_in).exits(0).says("{{secret:SHOP_KEY}}").says("{{cookie:sid}}");
    let second = desk
        .step(&session, "Fail", "expect(await page.getByLabel('Password').inputValue()).toBe('')")
        .exits(1);
    let ended = desk.end(&session).exits(1);
    assert!(desk.site.has_received("Bearer token-Tt74-value") && desk.site.has_received("Jm52"));

    let mut outputs: Vec<_> = [first, second, ended]
        .map(|ran| ("output".to_owned(), (ran.stdout + &ran.stderr).into_bytes()))
        .into();
    outputs.extend(unzip(&desk.out("trace.zip")));
    for entry in ignore::Walk::new(desk.out("")).chain(ignore::Walk::new(&desk.repo.home)).flatten() {
        outputs.extend(std::fs::read(entry.path()).map(|bytes| (entry.path().display().to_string(), bytes)));
    }
    let basic = STANDARD.encode(format!("ada:{PASSWORD}"));
    for (name, bytes) in &outputs {
        for mark in ["-Xk41", "-Jm52", "-Hh63-", "-Tt74-", "-Mm85-", "-Ff96-", &basic[8..24]] {
            assert!(memchr::memmem::find(bytes, mark.as_bytes()).is_none(), "{mark} is in {name}");
        }
    }
    let har = desk.read_out("network.har");
    for placeholder in
        ["pw={{password}}", "sid={{cookie:sid}}", "{{header:authorization}}", "key={{secret:SHOP_KEY}}"]
    {
        assert!(har.contains(placeholder), "{placeholder} is not in {har}");
    }
}
