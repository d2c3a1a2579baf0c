use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::evidence::LeftOut;
use crate::plan::{Question, Workflow};

#[derive(Clone, Debug, Default)]
struct Situation {
    policy: &'static str,
    statuses: Vec<Status>,
    approved: bool,
    waived: bool,
    blocking: usize,
    question: bool,
    left_out_p0: bool,
}

fn verdict(situation: &Situation) -> Verdict {
    let ids = (0..situation.statuses.len()).map(|number| number.to_string());
    let plan = Plan {
        qa_needed: true,
        workflows: ids
            .clone()
            .map(|id| Workflow::new(id.clone(), id, Priority::P1, Cause::Affected, Default::default()))
            .collect(),
        questions: Vec::from_iter(
            situation.question.then(|| Question { text: "?".into(), hint: String::new() }),
        ),
        left_out: Vec::from_iter(situation.left_out_p0.then(|| LeftOut {
            app: ".".into(),
            pattern: "/:id".into(),
            priority: Priority::P0,
            reason: String::new(),
        })),
        ..Plan::default()
    };
    let signoff = Signoff { digest: String::new(), person: String::new(), reason: None, at: String::new() };
    let consent = Consent {
        approval: situation.approved.then(|| signoff.clone()),
        waiver: situation.waived.then_some(signoff),
        stale: Vec::new(),
    };
    let findings = Findings { total: situation.blocking, blocking: situation.blocking, gate_changed: false };
    let results: Vec<_> = ids
        .zip(&situation.statuses)
        .map(|(id, status)| WorkflowResult { id, status: *status, ..Default::default() })
        .collect();
    let policy = Policy::preset(situation.policy).unwrap();
    Gate { plan: &plan, policy: &policy, findings, consent: &consent }.rule(&results).verdict
}

#[test]
fn the_verdict_table() {
    use Status::*;
    let good = Situation { policy: "default", statuses: vec![Passed], approved: true, ..Default::default() };
    let table = [
        (good.clone(), Verdict::Pass),
        (Situation { blocking: 1, ..good.clone() }, Verdict::Waiting),
        (Situation { blocking: 1, waived: true, ..good.clone() }, Verdict::Waiting),
        (Situation { approved: false, ..good.clone() }, Verdict::Waiting),
        (Situation { statuses: vec![Passed, NotRun], ..good.clone() }, Verdict::Waiting),
        (Situation { statuses: vec![], ..good.clone() }, Verdict::Waived),
        (Situation { statuses: vec![], approved: false, ..good.clone() }, Verdict::Waiting),
        (Situation { left_out_p0: true, ..good.clone() }, Verdict::Waived),
        (Situation { question: true, ..good.clone() }, Verdict::Pass),
        (Situation { statuses: vec![Failed, NotRun], blocking: 1, ..good.clone() }, Verdict::Fail),
        (Situation { statuses: vec![Failed], waived: true, ..good.clone() }, Verdict::Waived),
        (Situation { statuses: vec![Flaky], ..good.clone() }, Verdict::Pass),
        (Situation { policy: "strict", statuses: vec![Flaky], ..good.clone() }, Verdict::Fail),
        (Situation { policy: "strict", question: true, ..good.clone() }, Verdict::Waiting),
        (Situation { policy: "strict", left_out_p0: true, ..good.clone() }, Verdict::Waiting),
        (Situation { policy: "strict", question: true, waived: true, ..good.clone() }, Verdict::Waived),
        (Situation { policy: "agents", approved: false, ..good.clone() }, Verdict::Waiting),
        (Situation { policy: "advisory", approved: false, ..good.clone() }, Verdict::Pass),
    ];
    for (situation, expected) in table {
        assert_eq!(verdict(&situation), expected, "{situation:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_pass_needs_approval_and_every_workflow(
        policy in prop::sample::select(&["default", "strict", "agents"][..]),
        statuses in prop::collection::vec(prop::sample::select(&[Status::Passed, Status::Failed, Status::Flaky, Status::NotRun][..]), 0..3),
        (approved, waived, question, left_out_p0) in any::<(bool, bool, bool, bool)>(),
        blocking in 0..2usize,
    ) {
        let all_ran = !statuses.is_empty() && statuses.iter().all(|status| matches!(status, Status::Passed | Status::Flaky));
        let verdict = verdict(&Situation { policy, statuses, approved, waived, blocking, question, left_out_p0 });
        prop_assert!(verdict != Verdict::Pass || (approved && all_ran && blocking == 0 && !left_out_p0));
        prop_assert!(verdict != Verdict::Waived || ((approved || waived) && blocking == 0));
    }
}
