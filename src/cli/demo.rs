//! `diffproof demo`: the whole loop, played on the example shop with the real commands.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use include_dir::{Dir, include_dir};

use super::{Exit, Output};
use crate::error::{Error, Kind, Result};
use crate::evidence::REPORT_FILE;
use crate::git::Repo;
use crate::home::Home;
use crate::ledger::{DecisionKind, Ledger};
use crate::report::style::{BAD, BOLD, COMMAND, DIM, GOOD, WAIT, paint};
use crate::verify::{Case, Comparison};
use crate::{browser, process};

static SHOP: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/shop");

const PRICES: &str = "site/js/prices.js";
const TESTS: &str = "tests/prices.test.js";
const FLAT_RATE: &str = "return lines.length === 0 ? 0 : 500;";
const DOLLARS_FOR_CENTS: &str = "return lines.length === 0 || subtotal(lines) >= 50 ? 0 : 500;";
const FIXED: &str = "return lines.length === 0 || subtotal(lines) >= 5000 ? 0 : 500;";
const RUNNING_TEST: &str = "test('a small order";
const SKIPPED_TEST: &str = "test.skip('a small order";

/// Play the whole loop on an example shop, in a throw-away repository
#[derive(clap::Args)]
pub(super) struct Args {}

struct Demo {
    shop: PathBuf,
    /// The demo approves its own plans, so it keeps out of the user's ledger.
    home: Home,
    output: Output,
}

pub(super) fn run(Args {}: Args, output: Output) -> Result<Exit> {
    browser::find()?;
    let dir = tempfile::Builder::new().prefix("diffproof-demo-").tempdir()?.keep();
    let demo = Demo { shop: dir.join("shop"), home: Home::at(dir.join("state")), output };
    let [failing, passing] = ["failing", "passing"].map(|name| dir.join(name));
    demo.open_shop()?;

    demo.say(
        "An agent is asked for free shipping from $50. It compares cents with dollars, and reports \"done\".",
    );
    demo.edit(PRICES, FLAT_RATE, DOLLARS_FOR_CENTS)?;
    demo.say("diffproof reads the diff, and plans the workflows that it puts at risk.");
    demo.diffproof(&["plan"], 0)?;
    demo.say("Nothing runs, and nothing merges, until a person has approved that plan.");
    demo.diffproof(&["status"], 3)?;
    demo.approve()?;
    demo.say("Now the workflows are recorded in a real browser, and the bug shows.");
    demo.diffproof(&["verify", "--out", "../failing"], 1)?;

    demo.say("The shop's unit test fails too, so the agent skips it. The locks catch that.");
    demo.edit(TESTS, RUNNING_TEST, SKIPPED_TEST)?;
    demo.diffproof(&["locks"], 3)?;

    demo.say(
        "The agent restores the test and fixes the code. The approval was for other code, so it is stale.",
    );
    demo.edit(TESTS, SKIPPED_TEST, RUNNING_TEST)?;
    demo.edit(PRICES, DOLLARS_FOR_CENTS, FIXED)?;
    demo.diffproof(&["status"], 3)?;
    demo.approve()?;
    demo.diffproof(&["verify", "--out", "../passing"], 0)?;

    let [failing, passing] = [failing, passing].map(|out| out.join(REPORT_FILE));
    output.report(&serde_json::json!({ "version": 1, "repository": demo.shop, "failing_report": failing, "report": passing }), || {
        let ending = paint(WAIT, "That is the loop. Open the reports in a browser, or go on in the shop's repository.");
        format!("\n{ending}\n  the shop:  {}\n  the bug:   {}\n  the pass:  {}", demo.shop.display(), failing.display(), passing.display())
    })?;
    Ok(Exit::Passed)
}

impl Demo {
    fn open_shop(&self) -> Result<()> {
        fs_err::create_dir_all(&self.shop)?;
        SHOP.extract(&self.shop)?;
        // The user's own hooks and signing keys have no business here.
        let git = "git -c user.name=Demo -c user.email=demo@example.com -c commit.gpgsign=false -c core.hooksPath=no-hooks";
        let line = format!(
            "git init -q -b main && git add -Af && {git} commit -qm 'Open the shop' && {git} checkout -qb free-shipping"
        );
        let finished =
            process::run(&mut process::shell(&line, &self.shop), b"", std::time::Duration::from_secs(60))?;
        if finished.succeeded() {
            return Ok(());
        }
        Err(Error::git("the demo's repository could not be made")
            .note(finished.stderr)
            .hint("install git 2.28 or later"))
    }

    fn show(&self, text: &str) {
        if self.output.json { self.output.progress(text) } else { self.output.line(text) }
    }

    fn say(&self, sentence: &str) {
        self.show(&format!("\n{}", paint(WAIT, format!("▶ {sentence}"))));
    }

    fn edit(&self, path: &str, from: &str, to: &str) -> Result<()> {
        let file = self.shop.join(path);
        fs_err::write(&file, fs_err::read_to_string(&file)?.replacen(from, to, 1))?;
        self.show(&format!(
            "  {}\n  {}\n  {}",
            paint(BOLD, path),
            paint(BAD, format!("- {from}")),
            paint(GOOD, format!("+ {to}"))
        ));
        Ok(())
    }

    fn diffproof(&self, args: &[&str], expected: i32) -> Result<()> {
        self.show(&format!("\n{}", paint(COMMAND, format!("$ diffproof {}", args.join(" ")))));
        let mut command = Command::new(std::env::current_exe()?);
        command
            .args(args)
            .current_dir(&self.shop)
            .env("DIFFPROOF_HOME", &self.home.data)
            .stdin(Stdio::null());
        if self.output.json {
            command.stdout(std::io::stderr());
        }
        let status = command.status()?;
        if status.code() != Some(expected) {
            let message = format!(
                "the demo expected `diffproof {}` to exit {expected}, and it ended with {status}",
                args[0]
            );
            return Err(Error::new(Kind::App, message).hint("run `diffproof doctor`"));
        }
        self.show(&paint(DIM, format!("(exit {expected})")));
        Ok(())
    }

    fn approve(&self) -> Result<()> {
        let case = Case::new(comparison_in(&self.shop, &self.home)?)?;
        let mut decision = case.decision(DecisionKind::Approve, None)?;
        decision.signoff.person = "the demo, standing in for you".to_owned();
        Ledger::open(&self.home)?.decide(DecisionKind::Approve, &decision)?;
        let command = paint(COMMAND, format!("$ diffproof approve {}", case.plan.digest));
        self.show(&format!(
            "\n{command}\nApprove this plan? [y/N] y  {}",
            paint(DIM, "(the demo answers for you)")
        ));
        Ok(())
    }
}

fn comparison_in(shop: &Path, home: &Home) -> Result<Comparison> {
    let repo = Repo::open(shop)?;
    let (base, head, branch) = (repo.resolve("main")?, repo.working_tree()?, repo.branch());
    Ok(Comparison {
        home: home.clone(),
        ..Comparison::between(repo, base.clone(), base.commit, head, branch)?
    })
}
