//! Which recordings a query selects.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::ledger::Listed;

/// The fields of a query string or a form. An empty one counts as absent.
#[derive(Serialize)]
pub(super) struct Fields(BTreeMap<String, String>);

impl Fields {
    pub(super) fn parse(encoded: &str) -> Self {
        let pairs = url::form_urlencoded::parse(encoded.as_bytes()).into_owned();
        Self(pairs.filter(|(_, value)| !value.trim().is_empty()).collect())
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.trim())
    }

    /// The query string of the filters alone.
    pub(super) fn filters(&self) -> String {
        let pairs = self.0.iter().filter(|(name, _)| !["page", "deleted"].contains(&name.as_str()));
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
    }

    pub(super) fn select(&self, listed: &Listed) -> bool {
        let holds = |name, test: &dyn Fn(&str) -> bool| self.get(name).is_none_or(test);
        let day = listed.at.get(..10).unwrap_or_default();
        let kind = if listed.repo.is_some() { "runs" } else { "sessions" };
        listed.deleted_at.is_some() == (self.get("show") == Some("deleted"))
            && holds("show", &|shown| shown == "deleted" || shown == kind)
            && holds("verdict", &|verdict| verdict == verdict_of(listed))
            && holds("repo", &|repo| listed.repo.as_deref() == Some(repo))
            && holds("branch", &|branch| listed.branch.as_deref() == Some(branch))
            && holds("tag", &|tag| listed.tags.iter().any(|own| own == tag))
            && holds("from", &|from| day >= from)
            && holds("to", &|to| day <= to)
            && holds("q", &|words| {
                let text = searched_text(listed);
                words.to_lowercase().split_whitespace().all(|word| text.contains(word))
            })
    }
}

fn verdict_of(listed: &Listed) -> String {
    match &listed.summary {
        None => "unfinished".to_owned(),
        Some(summary) if summary.is_error => "error".to_owned(),
        Some(summary) => format!("{:?}", summary.verdict).to_lowercase(),
    }
}

fn searched_text(listed: &Listed) -> String {
    let mut texts: Vec<&str> = listed.repo.as_deref().map(project_name).into_iter().collect();
    texts.extend(listed.tags.iter().chain([&listed.note]).chain(&listed.branch).map(String::as_str));
    if let Some(summary) = &listed.summary {
        texts.extend(
            [&summary.reason, &summary.digest].into_iter().chain(&summary.commit).map(String::as_str),
        );
    }
    for workflow in listed.workflows() {
        texts
            .extend([&workflow.id, &workflow.title].into_iter().chain(&workflow.failure).map(String::as_str));
    }
    texts.join("\n").to_lowercase()
}

/// The name of the folder that holds a repository's `.git`.
pub(super) fn project_name(repo: &str) -> &str {
    repo.rsplit(['/', '\\']).find(|name| !["", ".", ".git"].contains(name)).unwrap_or(repo)
}

pub(super) fn encode(value: &str) -> String {
    url::form_urlencoded::byte_serialize(value.as_bytes()).collect()
}
