//! The built-in checks: what a healthy page never does.

use std::collections::HashMap;
use std::rc::Rc;

use super::Recording;
use crate::browser::console::Location;
use crate::browser::{CallLog, Event, FaultKind, Health, LOADING_LIMIT, Outcome, Page, Request};
use crate::evidence::{Failure, FailureKind, SourceLine};
use crate::text::shorten;

/// A page in a loop of errors has made its point long before this many.
const MAX_FINDINGS: usize = 200;

#[derive(Default)]
pub(super) struct Findings {
    /// Each uncaught error, by its page and its id there, in case a handler turns up late.
    errors: HashMap<(u32, u64), Failure>,
    /// While the entry loads, its status is judged by itself.
    entering: bool,
    /// The entry's URL and status, which a reload may meet again.
    expected: Option<(String, u16)>,
}

impl Recording {
    pub(crate) fn set_entering(&self, entering: bool) {
        self.findings.borrow_mut().entering = entering;
    }

    pub(crate) fn expect_status(&self, url: &str, status: u16) {
        self.findings.borrow_mut().expected = Some((url.to_owned(), status));
    }

    pub(super) fn look_for_faults(&self, page: &Rc<Page>, event: &Event) {
        match event {
            Event::Crashed => self.fail(Failure::new(FailureKind::BrokeOff, "the page crashed")),
            Event::Console(message)
                if !message.from_browser && matches!(&*message.level, "error" | "assert") =>
            {
                self.found_in_code(page, FailureKind::ConsoleError, &message.formatted(), &message.stack);
            }
            Event::Error(error) => {
                let failure = self.found_in_code(page, FailureKind::PageError, &error.trace, &error.stack);
                self.findings
                    .borrow_mut()
                    .errors
                    .extend(failure.map(|failure| ((page.id, error.id), failure)));
            }
            Event::ErrorRevoked(id) => {
                let revoked = self.findings.borrow_mut().errors.remove(&(page.id, *id));
                let failures = &mut self.attempt.borrow_mut().failures;
                if let Some(index) = failures.iter().rposition(|failure| Some(failure) == revoked.as_ref()) {
                    failures.remove(index);
                }
            }
            Event::Response(request) => {
                if let Some(status) = request.status().filter(|status| *status >= 400) {
                    self.found_in_request(page, request, &format!("answered {status}"));
                }
            }
            Event::RequestEnded(request) if request.status().is_none_or(|status| status < 400) => {
                let is_broken = request.end.borrow().as_ref().is_some_and(|end| !end.cancelled);
                if let Some(cause) = request.failure().filter(|_| is_broken) {
                    self.found_in_request(page, request, &format!("failed: {cause}"));
                }
            }
            _ => {}
        }
    }

    /// Gives the failure, unless it is only a warning.
    fn found_in_code(
        &self,
        page: &Page,
        kind: FailureKind,
        text: &str,
        stack: &[Location],
    ) -> Option<Failure> {
        let hosts = page.context.hosts();
        let own = stack.iter().find(|frame| hosts.is_first_party(&frame.url));
        let (message, trace) = text.split_once("\n    at ").unwrap_or((text, ""));
        let source = own.or(stack.first()).map(|frame| SourceLine {
            path: url::Url::parse(&frame.url).map_or_else(|_| frame.url.clone(), |url| url.path().to_owned()),
            line: frame.line_number + 1,
            column: frame.column_number + 1,
        });
        let log = trace
            .split("\n    at ")
            .filter(|line| !line.is_empty())
            .take(10)
            .map(|line| format!("at {line}"))
            .collect();
        let failure = Failure { source, log, ..Failure::new(kind, shorten(message, 2000)) };
        self.found(failure.clone(), (own.is_none() && !stack.is_empty()) || self.allows_message(text))
    }

    fn allows_message(&self, text: &str) -> bool {
        self.setup.allow.iter().filter_map(|rule| rule.console.as_ref()).any(|part| text.contains(part))
    }

    fn found_in_request(&self, page: &Page, request: &Request, what: &str) {
        let findings = self.findings.borrow();
        let is_document = request.resource_type == "document" && request.frame == page.target_id;
        let is_expected = findings
            .expected
            .as_ref()
            .is_some_and(|(url, status)| *url == request.url && request.status() == Some(*status));
        let is_offline = page.emulation.borrow().offline == Some(true);
        let is_intended = request.scripted.get() || is_offline || !page.context.hosts().allows(&request.url);
        // The browser asks for these when it suits it, so a failure would come and go.
        let is_the_browsers = request.is_favicon() || request.resource_type == "manifest";
        if is_intended || is_the_browsers || (is_document && (findings.entering || is_expected)) {
            return;
        }
        let is_from_worker = request.is_for_data()
            && request.response.borrow().as_ref().is_some_and(|it| it.from_service_worker);
        let is_excused = !(is_from_worker || page.context.hosts().is_first_party(&request.url))
            || self.setup.allow.iter().any(|rule| rule.names_request(&request.method, &request.url));
        // The query often holds a time or an id, which would make the same failure look new on each run.
        let (address, query) = request.url.split_once('?').unwrap_or((&request.url, ""));
        let log = (!query.is_empty()).then(|| format!("?{}", shorten(query, 500))).into_iter().collect();
        let message = format!("{} {address} {what}", request.method);
        self.found(Failure { log, ..Failure::new(FailureKind::RequestFailed, message) }, is_excused);
    }

    fn found(&self, failure: Failure, is_excused: bool) -> Option<Failure> {
        let failure = Failure { step: self.current_step(), ..failure };
        let mut attempt = self.attempt.borrow_mut();
        let list = if is_excused { &mut attempt.warnings } else { &mut attempt.failures };
        // A new error must not be lost among old ones, which the base may excuse. A limit is never excused.
        if list.len() < MAX_FINDINGS {
            list.push(failure.clone());
        } else if !is_excused && list.iter().all(|known| known.kind != FailureKind::Limit) {
            let is_known = list.iter().any(|it| it.kind == failure.kind && it.message == failure.message);
            if list.len() >= 2 * MAX_FINDINGS {
                list.push(Failure::new(FailureKind::Limit, "the page has too many different errors to list"));
            } else if !is_known {
                list.push(failure.clone());
            }
        }
        (!is_excused).then_some(failure)
    }

    /// Waits for a page to settle, and judges it. None if it never does, which fails the recording.
    pub(crate) async fn settle(&self, page: &Rc<Page>) -> Outcome<Option<Health>> {
        let problem = match page.settle(&CallLog::default()).await {
            Ok(health) if health.is_loading => {
                let message = format!("the page was still loading after {} s", LOADING_LIMIT.as_secs());
                Failure { log: health.unanswered, ..Failure::new(FailureKind::Limit, message) }
            }
            Ok(health) => {
                self.judge(&health);
                return Ok(Some(health));
            }
            Err(fault) if fault.kind == FaultKind::Timeout => {
                page.let_go(true).await;
                Failure::new(FailureKind::Limit, fault.message)
            }
            Err(fault) => return Err(fault),
        };
        self.fail(problem);
        Ok(None)
    }

    /// What is still so from an earlier look is not counted again.
    fn judge(&self, health: &Health) {
        let busy = health
            .busy
            .as_ref()
            .filter(|_| health.surely_busy && !health.blank)
            .map(|sign| format!("the page never finished loading: it still shows {sign}"));
        let unanswered = health
            .unanswered
            .iter()
            .map(|url| (FailureKind::RequestFailed, format!("{url} has not answered")));
        // As a blank page, it is not excused by the base's having it too.
        let covered = health
            .error_screen
            .as_ref()
            .map(|said| format!("the dev server's error screen covers the page: {said}"));
        let found = [
            (FailureKind::BlankPage, covered),
            (FailureKind::Overflow, health.overflow.clone()),
            (FailureKind::PageError, busy),
        ];
        for (kind, message) in
            found.into_iter().filter_map(|(kind, message)| Some((kind, message?))).chain(unanswered)
        {
            let attempt = self.attempt.borrow();
            let is_new =
                attempt.failures.iter().chain(&attempt.warnings).all(|known| known.message != message);
            drop(attempt);
            if is_new {
                let is_excused = kind == FailureKind::RequestFailed
                    || (kind.can_be_old() && self.allows_message(&message));
                self.found(Failure::new(kind, message), is_excused);
            }
        }
    }
}
