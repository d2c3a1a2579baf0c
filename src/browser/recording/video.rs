//! A video of each page, which the browser encodes itself.

use std::io::Write;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::io;
use serde::Deserialize;
use serde_json::json;

use super::Recording;
use crate::browser::cdp::Session;
use crate::browser::request::from_base64;
use crate::browser::{Outcome, Page};

/// Encoding is the larger part of a recording's cost, and grows with both of these.
const FRAME_RATE: u32 = 10;
const MAX_SIZE: (u32, u32) = (800, 450);
const ENCODER_PATIENCE: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(super) struct Videos {
    /// Each page that is being filmed, with its file's name.
    running: Vec<(Rc<Page>, String)>,
    started: usize,
}

impl Recording {
    /// A browser that is too old to film leaves no video.
    pub(crate) fn start_video(&self, page: &Rc<Page>) {
        let mut videos = self.videos.borrow_mut();
        if !self.setup.video || videos.running.iter().any(|(filmed, _)| filmed.id == page.id) {
            return;
        }
        videos.started += 1;
        let name = if videos.started == 1 {
            "video.mp4".to_owned()
        } else {
            format!("video-{}.mp4", videos.started)
        };
        videos.running.push((page.clone(), name));
        let options = json!({ "frameRate": FRAME_RATE, "maxWidth": MAX_SIZE.0, "maxHeight": MAX_SIZE.1 });
        page.session.send_named("Page.startScreenRecording", &options);
    }

    /// Ends the videos of some pages, or of all. A video is lost with its page, so this comes before closing one.
    pub(crate) async fn finish_videos(&self, of: Option<&[Rc<Page>]>) {
        let is_wanted = |page: &Page| of.is_none_or(|pages| pages.iter().any(|wanted| wanted.id == page.id));
        let ending: Vec<_> =
            self.videos.borrow_mut().running.extract_if(.., |(page, _)| is_wanted(page)).collect();
        for (page, name) in ending {
            let path = self.setup.dir.join(name);
            let saved = tokio::time::timeout(ENCODER_PATIENCE, save(&page.session, &path)).await;
            if !matches!(saved, Ok(Ok(1..))) {
                let _ = std::fs::remove_file(path);
            }
        }
    }
}

/// Gives the file's length.
async fn save(session: &Session, path: &Path) -> Outcome<u64> {
    #[derive(Deserialize)]
    struct Stopped {
        stream: String,
    }
    #[derive(Deserialize)]
    struct Chunk {
        data: String,
        eof: bool,
    }
    let Stopped { stream } = session.send_named("Page.stopScreenRecording", &json!({})).read().await?;
    let mut file = fs_err::File::create(path)?;
    loop {
        let read = io::ReadParams { size: Some(1 << 20), ..io::ReadParams::new(stream.clone()) };
        let Chunk { data, eof } = session.send(read).read().await?;
        file.write_all(&from_base64(&data)?)?;
        if eof {
            session.send(io::CloseParams::new(stream));
            return Ok(file.metadata()?.len());
        }
    }
}
