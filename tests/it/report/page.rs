use super::MAP;
use crate::support::TestRepo;

fn browse_report(repo: &TestRepo, story: &str) {
    let report = url::Url::from_file_path(repo.outside("alone.html")).unwrap();
    // Moved away from its folder, it must still have all that it shows.
    std::fs::copy(repo.outside("out/report.html"), repo.outside("alone.html")).unwrap();
    repo.browse("report.mjs", &[report.as_str(), story]);
}

#[test]
fn a_reviewer_finds_the_shops_bug_in_the_report() {
    let repo = TestRepo::from_example("shop");
    repo.replace("site/js/prices.js", "? 0 : 500;", "? 0 : 500 * lines[0].quantity; // </script><img src=x>");
    repo.replace("site/js/cart.js", "showHeader();", "showHeader();\nconsole.warn('<img src=y>');");
    repo.replace("tests/prices.test.js", "test(", "test.skip(");
    repo.write("cron/nightly.rb", "puts 1\n");
    repo.approve();
    repo.diffproof(["verify", "--out", "../out", "--only", "checkout"]).exits(1);
    browse_report(&repo, "failure");
}

#[test]
fn a_flaky_workflow_shows_both_runs() {
    let server = "let visits = 0;
        require('http').createServer((request, response) => {
          const fails = request.url === '/shop' && ++visits === 1;
          response.setHeader('content-type', 'text/html');
          response.end(`<h1>Shop</h1>${fails ? '<script>console.error(`cold start`)</script>' : ''}`);
        }).listen(process.env.PORT, '127.0.0.1');";
    let map = "policy: advisory\napps: [{ root: ., start: node server.js }]\n\
               workflows: [{ id: shop, entry: /shop, paths: [server.js] }]";
    let repo = TestRepo::with(&[(MAP, map), ("server.js", &server.replace("=== 1", "=== 0"))]);
    repo.write("server.js", server);
    repo.diffproof(["verify", "--out", "../out"]).says("1 of them flaky");
    browse_report(&repo, "flaky");
}
