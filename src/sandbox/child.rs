//! The child process: QuickJS, with no way out but its standard input and output.

use std::collections::HashMap;
use std::io::{BufRead, Read, Write};
use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rquickjs::context::EvalOptions;
use rquickjs::module::WriteOptions;
use rquickjs::{CatchResultExt, Context, Ctx, Function, Module, Object, Runtime, Value};
use url::{Url, quirks};

use crate::browser::{PAGE_WORLD_MODULES, bundle};
use crate::error::{Error, Kind, Result};

const MAX_MEMORY_BYTES: usize = 256 << 20;
const MAX_STACK_BYTES: usize = 4 << 20;

const API: &[&str] = &[
    include_str!("api/host.js"),
    include_str!("api/inspect.js"),
    include_str!("api/builtins.js"),
    include_str!("api/locale.js"),
    include_str!("api/tasks.js"),
    include_str!("api/selectors.js"),
    include_str!("api/urls.js"),
    include_str!("api/files.js"),
    include_str!("api/aria.js"),
    include_str!("api/handles.js"),
    include_str!("api/elements.js"),
    include_str!("api/locator.js"),
    include_str!("api/events.js"),
    include_str!("api/network.js"),
    include_str!("api/fetch.js"),
    include_str!("api/frame.js"),
    include_str!("api/input.js"),
    include_str!("api/bindings.js"),
    include_str!("api/overlays.js"),
    include_str!("api/clock.js"),
    include_str!("api/har.js"),
    include_str!("api/sockets.js"),
    include_str!("api/storage.js"),
    include_str!("api/workers.js"),
    include_str!("api/page.js"),
    include_str!("api/context.js"),
    include_str!("api/happenings.js"),
    include_str!("api/matchers.js"),
    include_str!("api/web_matchers.js"),
    include_str!("api/expect.js"),
    include_str!("api/main.js"),
];

fn failed(error: impl std::fmt::Display) -> Error {
    Error::new(Kind::Io, format!("the sandbox failed: {error}"))
}

/// What a child reads first: the API's bytecode, after its length.
/// Parsing the API takes several times as long as all else in a short run, so a parent does it once for all its children.
pub(super) fn compiled_api() -> Result<&'static [u8]> {
    static COMPILED: OnceLock<Vec<u8>> = OnceLock::new();
    if let Some(known) = COMPILED.get() {
        return Ok(known);
    }
    let runtime = Runtime::new().map_err(failed)?;
    runtime.set_max_stack_size(MAX_STACK_BYTES);
    let source = bundle(&[&PAGE_WORLD_MODULES[..], API].concat());
    let bytecode = Context::full(&runtime).map_err(failed)?.with(|ctx| {
        let module = Module::declare(ctx.clone(), "diffproof", source);
        module.and_then(|module| module.write(WriteOptions::default())).catch(&ctx).map_err(failed)
    })?;
    Ok(COMPILED.get_or_init(|| [&(bytecode.len() as u64).to_le_bytes()[..], &bytecode[..]].concat()))
}

/// Runs the one script that standard input brings. Returns when it ends, or when the parent does.
pub(crate) fn serve() -> Result<()> {
    let (mut length, mut api) = ([0; 8], Vec::new());
    let has_length = std::io::stdin().read_exact(&mut length).is_ok();
    let length = u64::from_le_bytes(length);
    if !has_length || std::io::stdin().take(length).read_to_end(&mut api)? as u64 != length {
        // The parent has gone.
        return Ok(());
    }
    let api: &'static [u8] = api.leak();
    crate::process::confine_self();
    let (lines, inbox) = mpsc::channel();
    let (ended, end) = mpsc::channel();
    let engine_ended = ended.clone();
    // The engine has a thread of its own, so that even a script in an endless loop ends with its parent.
    std::thread::Builder::new()
        .stack_size(4 * MAX_STACK_BYTES)
        .spawn(move || engine_ended.send(run_engine(api, inbox)))?;
    std::thread::spawn(move || {
        let _ = std::io::stdin().lock().lines().map_while(Result::ok).try_for_each(|line| lines.send(line));
        ended.send(Ok(()))
    });
    end.recv().unwrap_or(Ok(()))
}

fn run_engine(api: &'static [u8], inbox: Receiver<String>) -> Result<()> {
    let runtime = Runtime::new().map_err(failed)?;
    runtime.set_memory_limit(MAX_MEMORY_BYTES);
    runtime.set_max_stack_size(MAX_STACK_BYTES);
    runtime.set_host_promise_rejection_tracker(Some(Box::new(|ctx, promise, reason, handled| {
        if let Some(note) = ctx.userdata::<Function>().map(|note| note.clone()) {
            let _ = note.call::<_, ()>((promise, reason, handled));
        }
    })));
    let context = Context::full(&runtime).map_err(failed)?;
    let outcome = context.with(|ctx| drive(&ctx, api, inbox).catch(&ctx).map_err(failed));
    // The process is about to end, and freeing each object would only delay that.
    std::mem::forget((context, runtime));
    outcome
}

fn drive(ctx: &Ctx, api: &'static [u8], inbox: Receiver<String>) -> rquickjs::Result<()> {
    let native = natives(ctx, inbox)?;
    ctx.globals().set("diffproofNative", native.clone())?;
    // SAFETY: it is `compiled_api` of the parent, which is this same program, and is read before any script runs.
    unsafe { Module::load(ctx.clone(), api) }?.eval()?.1.finish::<()>()?;
    let function = |name: &str| native.get::<_, Function>(name);
    let _ = ctx.store_userdata(function("noteRejection")?);
    function("start")?.call::<_, ()>(())?;
    let (turn, abort) = (function("turn")?, function("abort")?);
    loop {
        while let Err(thrown) = ctx.drain_jobs() {
            abort.call::<_, ()>((thrown.into_value(ctx),))?;
        }
        if !turn.call::<_, bool>(())? {
            send(r#""done""#.to_owned());
            return Ok(());
        }
    }
}

fn run_script<'js>(ctx: Ctx<'js>, source: String) -> rquickjs::Result<Value<'js>> {
    let mut options = EvalOptions::default();
    (options.strict, options.filename) = (false, Some("script".to_owned()));
    ctx.eval_with_options(source, options)
}

fn send(line: String) {
    // A parent that has gone closes standard input too, which ends this process.
    let _ = std::io::stdout().write_all((line + "\n").as_bytes());
}

fn natives<'js>(ctx: &Ctx<'js>, inbox: Receiver<String>) -> rquickjs::Result<Object<'js>> {
    let receive = move |wait: f64| {
        inbox.recv_timeout(Duration::try_from_secs_f64(wait / 1000.0).unwrap_or_default()).ok()
    };
    let parse_url = |input: String, base: Option<String>| {
        let base = base.map(|base| Url::parse(&base)).transpose().ok()?;
        Url::options().base_url(base.as_ref()).parse(&input).ok().as_ref().map(url_parts)
    };
    let from_utf8 =
        |base64: String| crate::text::decode(&STANDARD.decode(base64).unwrap_or_default()).into_owned();
    let native = Object::new(ctx.clone())?;
    native.set("send", Function::new(ctx.clone(), send)?)?;
    native.set("receive", Function::new(ctx.clone(), receive)?)?;
    native.set("run", Function::new(ctx.clone(), run_script)?)?;
    native.set("parseUrl", Function::new(ctx.clone(), parse_url)?)?;
    native.set("setUrl", Function::new(ctx.clone(), set_url)?)?;
    native.set("toUtf8", Function::new(ctx.clone(), |text: String| STANDARD.encode(text))?)?;
    native.set("fromUtf8", Function::new(ctx.clone(), from_utf8)?)?;
    let type_of = |name: String| mime_guess::from_path(name).first_or_octet_stream().essence_str().to_owned();
    native.set("mimeTypeOf", Function::new(ctx.clone(), type_of)?)?;
    Ok(native)
}

fn url_parts(url: &Url) -> HashMap<&'static str, String> {
    let parts = [
        ("href", quirks::href(url)),
        ("origin", &quirks::origin(url)),
        ("protocol", quirks::protocol(url)),
        ("username", quirks::username(url)),
        ("password", quirks::password(url)),
        ("host", quirks::host(url)),
        ("hostname", quirks::hostname(url)),
        ("port", quirks::port(url)),
        ("pathname", quirks::pathname(url)),
        ("search", quirks::search(url)),
        ("hash", quirks::hash(url)),
    ];
    parts.map(|(name, value)| (name, value.to_owned())).into()
}

/// As in a browser, a value that does not fit leaves the URL as it was.
fn set_url(href: String, part: String, value: String) -> Option<HashMap<&'static str, String>> {
    let mut url = Url::parse(&href).ok()?;
    match part.as_str() {
        "href" => _ = quirks::set_href(&mut url, &value),
        "protocol" => _ = quirks::set_protocol(&mut url, &value),
        "username" => _ = quirks::set_username(&mut url, &value),
        "password" => _ = quirks::set_password(&mut url, &value),
        "host" => _ = quirks::set_host(&mut url, &value),
        "hostname" => _ = quirks::set_hostname(&mut url, &value),
        "port" => _ = quirks::set_port(&mut url, &value),
        "pathname" => quirks::set_pathname(&mut url, &value),
        "search" => quirks::set_search(&mut url, &value),
        "hash" => quirks::set_hash(&mut url, &value),
        _ => {}
    }
    Some(url_parts(&url))
}
