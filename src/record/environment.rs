//! The variables that an app's commands get.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Event, Progress};
use crate::config::App;
use crate::error::{Error, Result};
use crate::text;

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$(?:\{(\w+)\}|(\w+))").expect("a valid pattern"));

/// What is added to diffproof's own environment.
#[derive(Clone, Debug, Default)]
pub(super) struct Environment(pub(super) BTreeMap<String, String>);

impl Environment {
    /// The app's `env_files`, which come from the user's checkout whichever revision runs.
    pub(super) fn from_files(app: &App, checkout: Option<&Path>, progress: Progress) -> Result<Self> {
        let mut environment = Self::default();
        for name in &app.env_files {
            let path =
                checkout.map(|checkout| checkout.join(&app.root).join(name)).filter(|path| path.is_file());
            let Some(path) = path else {
                // In CI the same variables usually come from the job.
                progress(Event::Warning(format!("{name} is in `env_files`, but not in {}", app.root)));
                continue;
            };
            let source = text::with_lf(&text::decode(&fs_err::read(&path)?));
            for (index, pair) in dotenvy::from_read_iter(source.as_bytes()).enumerate() {
                // The library's own message quotes the line, which may hold a secret.
                let (key, value) = pair.map_err(|_| {
                    Error::config(format!(
                        "variable {} of {} is not written as NAME=value",
                        index + 1,
                        path.display()
                    ))
                    .hint("put quotes around a value that has spaces")
                })?;
                environment.0.insert(key, value);
            }
        }
        Ok(environment)
    }

    /// Adds the port, the folder of this start, and the app's `env`, which may refer to both.
    pub(super) fn for_start(mut self, app: &App, port: u16, run_dir: &Path) -> Self {
        self.0.insert("PORT".to_owned(), port.to_string());
        self.0.insert("RUN_DIR".to_owned(), run_dir.to_string_lossy().into_owned());
        // Development servers open the user's own browser unless told not to.
        self.0.insert("BROWSER".to_owned(), "none".to_owned());
        for (name, value) in &app.env {
            let value = self.expand(value);
            self.0.insert(name.clone(), value);
        }
        self
    }

    pub(super) fn secret(&self, name: &str) -> Option<String> {
        self.get(name).filter(|value| !value.is_empty())
    }

    fn get(&self, name: &str) -> Option<String> {
        self.0.get(name).cloned().or_else(|| std::env::var(name).ok())
    }

    /// Replaces `$NAME` and `${NAME}`. A name that is not set stays as it is, since passwords have dollars too.
    pub(super) fn expand(&self, text: &str) -> String {
        let value = |found: &Captures| {
            found
                .get(1)
                .or(found.get(2))
                .and_then(|name| self.get(name.as_str()))
                .unwrap_or_else(|| found[0].to_owned())
        };
        VARIABLE.replace_all(text, value).into_owned()
    }
}

/// Fails on the first secret that a start of this app would find unset.
pub(crate) fn check_secrets(app: &App, checkout: &Path, names: &[String]) -> Result<()> {
    let environment = Environment::from_files(app, Some(checkout), &|_| {})?.for_start(app, 0, checkout);
    names
        .iter()
        .find(|name| environment.secret(name).is_none())
        .map_or(Ok(()), |name| Err(unset_secret(name)))
}

pub(super) fn unset_secret(name: &str) -> Error {
    Error::config(format!("the secret {name} is not set"))
        .hint(format!("run `export {name}=…`, or put it in a file that `env_files` lists"))
}
