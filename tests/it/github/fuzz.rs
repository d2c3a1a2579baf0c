//! CODEOWNERS and comments, mutated.

use super::{Pull, project_with};
use crate::faults::mutation::Mutator;

const OWNERS: &str = "# Owners\n* @ada\n/tests/**/*.js @acme/qa a@example.com # why\napp/[id]/my\\ é?/ @bo\n";

#[test]
fn no_mutation_breaks_the_job_or_lets_an_outsider_approve() {
    for mut mutator in Mutator::rounds(1) {
        let owners: String = (0..12).map(|_| mutator.text(OWNERS)).collect();
        let pull = Pull::open(project_with("require_code_owner: true", &[("CODEOWNERS", &owners)]));
        pull.run(["plan"]).survives(&[0], &owners);
        let line = pull.line("approve");
        let body =
            format!("> é\n\n```\nlog\n```\n<code>[a](b)</code>\n{line}\r\n/diffproof waive 0a1b2c3d4e why\n");
        let comments = Vec::from_iter((0..12).map(|_| mutator.text(&body)));
        for comment in &comments {
            pull.say("outsider", comment);
        }
        pull.run(["plan"]).survives(&[0], comments.concat());
        assert_eq!(pull.output("record"), "false");
        pull.say("ada", &format!("{line}\n{}", mutator.text(&body)));
        pull.run(["plan"]).survives(&[0], &owners);
    }
}
