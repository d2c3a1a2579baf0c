//! What the plan cannot know, and the line of the map that would answer it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Draft;
use crate::config::{Priority, route};
use crate::evidence::LeftOut;
use crate::impact::{Effect, Impact, Spec};
use crate::text;

/// More unexplained files than this in one top-level folder are one question.
const MAX_QUESTIONS_FOR_A_FOLDER: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Question {
    pub(crate) text: String,
    pub(crate) hint: String,
}

/// A spec of the team's own, and the map line that would record it.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct OfferedSpec {
    pub(crate) path: String,
    pub(crate) hint: String,
}

impl Draft<'_> {
    pub(super) fn leave_out_for_params(
        &mut self,
        app: &str,
        pattern: &str,
        priority: Priority,
        names: &[String],
        suggested: &[(String, String)],
    ) {
        let shown: Vec<String> = names
            .iter()
            .map(|name| if name == route::CATCH_ALL { "`*`".to_owned() } else { format!("`:{name}`") })
            .collect();
        let shown = shown.join(" and ");
        let pair = |name: &String| {
            let value = suggested.iter().find(|(known, _)| known == name).map_or("VALUE", |(_, value)| value);
            format!("{}: {}", yaml_word(name), yaml_word(value))
        };
        let values: Vec<String> = names.iter().map(pair).collect();
        let question = Question {
            text: format!("Which value of {shown} opens {pattern}?"),
            hint: format!("params: {{ {}: {{ {} }} }}", yaml_word(pattern), values.join(", ")),
        };
        let page = LeftOut {
            app: app.to_owned(),
            pattern: pattern.to_owned(),
            priority,
            reason: format!("no value for {shown}"),
        };
        super::workflow::extend_distinct(&mut self.plan.questions, [&question]);
        super::workflow::extend_distinct(&mut self.plan.left_out, [&page]);
    }

    pub(super) fn offer_specs(&mut self, impact: &Impact) {
        let mut visited: BTreeMap<&str, (&Spec, Vec<String>)> = BTreeMap::new();
        for page in &impact.routes {
            for spec in &page.specs {
                visited.entry(&spec.path).or_insert((spec, Vec::new())).1.push(yaml_word(&page.pattern));
            }
        }
        for (path, (spec, routes)) in visited {
            let name = path.rsplit('/').next().unwrap_or(path);
            if !self
                .map
                .workflows
                .iter()
                .filter_map(|declared| declared.command.as_ref())
                .any(|command| command.contains(name))
            {
                let [id, command, junit] =
                    [name.split('.').next().unwrap_or(name), &spec.command, &spec.junit].map(yaml_word);
                let hint = format!(
                    "workflows: [{{ id: {id}, routes: [{}], command: {command}, junit: {junit} }}]",
                    routes.join(", ")
                );
                self.plan.offered_specs.push(OfferedSpec { path: path.to_owned(), hint });
            }
        }
    }

    pub(super) fn ask_about_changes(&mut self, impact: &Impact) {
        let mut unexplained: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for file in self.plan.files.iter().filter(|file| file.effect == Effect::Unknown) {
            unexplained.entry(file.path.split('/').next().unwrap_or_default()).or_default().push(&file.path);
        }
        for (folder, paths) in unexplained {
            if paths.len() > MAX_QUESTIONS_FOR_A_FOLDER {
                let text = format!(
                    "Which workflow depends on {}? No page is known to load them.",
                    text::some_of(&paths, 3)
                );
                self.plan.questions.push(Question { text, hint: claim(&format!("{folder}/**")) });
            } else {
                let question = |path| Question {
                    text: format!("Which workflow depends on {path}? No page is known to load it."),
                    hint: claim(path),
                };
                self.plan.questions.extend(paths.into_iter().map(question));
            }
        }

        for endpoint in impact.endpoints.iter().filter(|endpoint| !endpoint.has_known_caller) {
            let is_listed = self
                .map
                .workflows
                .iter()
                .flat_map(|declared| &declared.routes)
                .any(|selector| route::selects(selector, &endpoint.pattern));
            let is_claimed = |path: &String| {
                self.plan.files.iter().any(|file| file.path == *path && !file.claimed_by.is_empty())
            };
            let is_all_claimed = !endpoint.because.is_empty()
                && endpoint.because.iter().all(|reason| is_claimed(&reason.path));
            if !is_listed && !is_all_claimed {
                self.plan.questions.push(Question {
                    text: format!("Which workflow calls {}? No page is known to.", endpoint.pattern),
                    hint: format!(
                        "workflows: [{{ id: NAME, entry: /, routes: [{}] }}]",
                        yaml_word(&endpoint.pattern)
                    ),
                });
            }
        }
    }
}

fn claim(glob: &str) -> String {
    let glob = yaml_word(glob);
    format!("workflows: [{{ id: NAME, entry: /, paths: [{glob}] }}]  # or, if none does, ignore: [{glob}]")
}

/// Text as one scalar inside YAML's brackets.
pub(super) fn yaml_word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "/._-:*".contains(c);
    let starts_plainly = text.starts_with(|c: char| c.is_alphanumeric() || "/._".contains(c));
    if starts_plainly && text.chars().all(is_plain) && !text.ends_with(':') {
        text.to_owned()
    } else {
        serde_json::Value::from(text).to_string()
    }
}
