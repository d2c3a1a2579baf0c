//! What a sandbox may say to its parent. Pages, contexts, requests and handles go by number.

use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::browser::recording::Call;
use crate::browser::{
    Cookie, Decision, DownloadStep, Emulation, Evaluation, Fetch, Hop, Keys, LoadState, MouseAction,
    Pointing, Shot, Stage, StorageState, Which,
};
use crate::evidence::FailureKind;

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Site {
    pub(super) line: usize,
    pub(super) column: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum Message {
    /// Wants an answer. The timeout is in milliseconds, or 0 for none. A malformed `op` fails only its call.
    Call {
        id: u64,
        timeout: f64,
        op: Box<serde_json::value::RawValue>,
    },
    Begin {
        id: u64,
        page: Option<u32>,
        site: Option<Site>,
        #[serde(flatten)]
        call: Call,
    },
    End {
        id: u64,
        error: Option<String>,
        source: Option<String>,
    },
    Print {
        is_error: bool,
        text: String,
    },
    /// What a ref stood for when it was used.
    Ref {
        name: String,
        locator: String,
    },
    Provide {
        name: String,
        value: String,
    },
    Fail {
        kind: FailureKind,
        message: String,
        log: Vec<String>,
        site: Option<Site>,
    },
    Done,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Op {
    Host(HostOp),
    Context(u32, ContextOp),
    Page(u32, PageOp),
    Frame(u32, String, FrameOp),
    Element(Locator, ElementOp),
    Request(u32, RequestOp),
    Route(u32, Decision),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum HostOp {
    DefaultPage,
    NewPage,
    NewContext(Box<Emulation>),
    GetPage(String),
    ClosePage(String),
    ListPages,
    Listen { scope: u32, event: String, on: bool },
    Release(Vec<usize>),
    ReadFile { name: String },
    WriteFile { name: String, base64: String },
    BeginStep(String),
    EndStep { index: usize, passed: bool },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum ContextOp {
    NewPage,
    Close,
    Cookies(Vec<Url>),
    AddCookies(Vec<Cookie>),
    StorageState,
    Restore(StorageState),
    Permit { names: Vec<String>, origin: Option<String> },
    Forbid,
    Emulate(Box<Emulation>),
    AddScript { source: String, binds: bool },
    Fetch(Fetch),
    Download { guid: String, how: DownloadStep },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum PageOp {
    Close {
        run_before_unload: bool,
    },
    BringToFront,
    Emulate(Box<Emulation>),
    AddScript {
        source: String,
        binds: bool,
    },
    Keyboard(Keys),
    Mouse(MouseAction),
    Screenshot(Shot),
    AnswerDialog {
        accept: bool,
        text: Option<String>,
    },
    InWorker {
        session: String,
        expression: String,
    },
    Outline,
    /// Keeps an outline, and gives the one before it.
    Remember {
        key: String,
        text: String,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum FrameOp {
    Goto { url: String, until: LoadState, referer: Option<String> },
    Travel { by: i64, until: LoadState },
    WaitForLoad(LoadState),
    SetContent { html: String, until: LoadState },
    Evaluate(Evaluation),
    Title,
    Owner,
}

#[derive(Deserialize)]
pub(super) struct Locator {
    pub(super) page: u32,
    pub(super) frame: String,
    pub(super) root: Option<usize>,
    #[serde(rename = "ref")]
    pub(super) reference: Option<u32>,
    pub(super) hops: Vec<Hop>,
    pub(super) query: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum ElementOp {
    Act { name: String, argument: Value },
    Read { name: String, argument: Value },
    Probe { name: String, argument: Value, all: bool },
    Point(Pointing),
    Fill { value: String, force: bool },
    Box { wait: bool },
    Handles(Which),
    ContentFrame,
    Durable,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum RequestOp {
    Reach(Stage),
    Body,
}
