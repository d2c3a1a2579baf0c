//! Files that pages download. They land in one folder, under names that the browser makes up.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use chromiumoxide::cdp::browser_protocol::browser;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Context, Event, Fault, Outcome, Page};

#[derive(Default)]
pub(super) struct Downloads {
    dir: PathBuf,
    /// By guid: `inProgress`, `completed` or `canceled`.
    states: HashMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Began {
    frame_id: String,
    guid: String,
    url: String,
    suggested_filename: String,
}

#[derive(Deserialize)]
pub(super) struct Progress {
    guid: String,
    state: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum DownloadStep {
    Finish,
    Cancel,
    Delete,
}

pub(super) fn began(pages: &[Rc<Page>], event: Began) {
    let Some(page) = pages.iter().find(|page| page.frames.borrow().contains_key(&event.frame_id)) else {
        return;
    };
    page.frame(&event.frame_id).update(|state| state.navigating = false);
    page.context.downloads.borrow_mut().states.insert(event.guid.clone(), "inProgress".to_owned());
    // A tab that opened only to download is never announced, so the download is its opener's.
    let opener = pages.iter().find(|other| !page.is_public() && Some(other.id) == page.opener);
    let Began { guid, url, suggested_filename: name, .. } = &event;
    opener.unwrap_or(page).emit(&Event::Download { guid, url, name });
}

impl Context {
    pub(crate) fn download_into(&self, dir: &Path) {
        self.downloads.borrow_mut().dir = dir.to_owned();
        self.root.send(browser::SetDownloadBehaviorParams {
            behavior: browser::SetDownloadBehaviorBehavior::AllowAndName,
            browser_context_id: self.id_for_protocol(),
            download_path: Some(dir.display().to_string()),
            events_enabled: Some(true),
        });
    }

    pub(super) fn download_progressed(&self, Progress { guid, state }: &Progress) {
        if let Some(known) = self.downloads.borrow_mut().states.get_mut(guid) {
            known.clone_from(state);
        }
    }

    /// Gives the file's path, or why there is none.
    pub(crate) async fn download(&self, guid: &str, step: DownloadStep) -> Outcome<Value> {
        if let DownloadStep::Cancel = step {
            self.root.send(browser::CancelDownloadParams {
                guid: guid.to_owned(),
                browser_context_id: self.id_for_protocol(),
            });
        }
        let ended = || match self.downloads.borrow().states.get(guid).map(String::as_str) {
            Some("inProgress") if self.root.is_open() => None,
            Some(state @ ("completed" | "canceled")) => Some(Ok(state == "completed")),
            _ => Some(Err(Fault::closed())),
        };
        let completed = self.root.connection.until(ended).await?;
        let path = self.downloads.borrow().dir.join(guid);
        if completed && matches!(step, DownloadStep::Delete) {
            fs_err::remove_file(&path)?;
        }
        Ok(json!({ "path": path, "failure": (!completed).then_some("canceled") }))
    }
}
