//! Doing what a script asks for.

use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::DefaultPage;
use super::run::Run;
use super::wire::{ContextOp, ElementOp, FrameOp, HostOp, Locator, Op, PageOp, RequestOp};
use crate::browser::{CallLog, Context, Emulation, Fault, Frame, Handle, Outcome, Page, Request, Target};

const PAGE_START_ALLOWANCE: std::time::Duration = std::time::Duration::from_secs(60);

type Answer = Outcome<Box<RawValue>>;

fn answer(value: impl Serialize) -> Answer {
    Ok(to_raw_value(&value)?)
}

impl Run {
    pub(super) async fn perform(self: &Rc<Self>, op: Op, log: &CallLog) -> Answer {
        match op {
            Op::Host(op) => self.on_host(op).await,
            Op::Context(id, op) => self.on_context(&self.context(id)?, op).await,
            Op::Page(id, op) => self.on_page(&self.page(id)?, op, log).await,
            Op::Frame(page, frame, op) => self.on_frame(&self.page(page)?.frame(&frame), op, log).await,
            Op::Element(locator, op) => self.on_element(&self.target(locator)?, op, log).await,
            Op::Request(id, op) => {
                let request = self.held.borrow().requests.get(&id).cloned().ok_or_else(Fault::closed)?;
                on_request(&request, op).await
            }
            Op::Route(id, decision) => {
                let paused = self.held.borrow_mut().routes.remove(&id);
                answer(
                    paused
                        .ok_or_else(|| Fault::refused("Route is already handled!"))?
                        .decide(decision)
                        .await?,
                )
            }
        }
    }

    fn context(&self, id: u32) -> Outcome<Rc<Context>> {
        self.held.borrow().contexts.get(&id).cloned().ok_or_else(Fault::closed)
    }

    fn page(&self, id: u32) -> Outcome<Rc<Page>> {
        self.held.borrow().pages.get(&id).cloned().ok_or_else(Fault::closed)
    }

    fn handle(&self, id: usize) -> Outcome<Handle> {
        self.held
            .borrow()
            .handles
            .get(id)
            .cloned()
            .flatten()
            .ok_or_else(|| Fault::refused("JSHandle is disposed"))
    }

    fn target(&self, Locator { page, frame, root, reference, hops, query }: Locator) -> Outcome<Target> {
        let root = root.map(|id| self.handle(id)).transpose()?;
        Ok(Target { frame: self.page(page)?.frame(&frame), root, reference, hops, query })
    }

    async fn on_host(self: &Rc<Self>, op: HostOp) -> Answer {
        let stage = &self.stage;
        match op {
            HostOp::DefaultPage => {
                let page = self.off_the_clock(self.default_page()).await?;
                self.transcript.borrow_mut().verbatim.default_page = Some(page.id);
                answer(self.hold_page(&page))
            }
            HostOp::NewPage => answer(self.hold_page(&self.own_page().await?)),
            HostOp::NewContext(emulation) => answer(self.own_context(*emulation).await?.id),
            HostOp::GetPage(name) => {
                let page = self.off_the_clock(stage.get_page(&name)).await?;
                self.transcript.borrow_mut().verbatim.named_pages.insert(name, page.id);
                answer(self.hold_page(&page))
            }
            HostOp::ClosePage(name) => answer(stage.close_named_page(&name).await?),
            HostOp::ListPages => answer(stage.list_pages().await?),
            HostOp::Listen { scope, event, on } => {
                self.listen(scope, event, on).await;
                answer(())
            }
            HostOp::Release(ids) => {
                let handles = &mut self.held.borrow_mut().handles;
                ids.into_iter()
                    .filter_map(|id| handles.get_mut(id)?.take())
                    .for_each(|handle| handle.release());
                answer(())
            }
            HostOp::ReadFile { name } => answer(stage.scratch.read(&name)?),
            HostOp::WriteFile { name, base64 } => answer(stage.scratch.write(&name, &base64)?),
            HostOp::BeginStep(name) => answer(stage.recording.as_ref().map_or(0, |it| it.begin_step(&name))),
            HostOp::EndStep { index, passed } => {
                if let Some(recording) = &stage.recording {
                    recording.end_step(index, passed).await;
                }
                self.ran.borrow_mut().acted_outside_steps = false;
                answer(())
            }
        }
    }

    /// A script's first page also starts a process of the browser, which is not the script's time.
    async fn off_the_clock<T>(&self, opening: impl Future<Output = T>) -> T {
        let (began, deadline) = (Instant::now(), self.deadline.get());
        if self.has_had_a_page.replace(true) {
            return opening.await;
        }
        self.deadline.set(deadline + PAGE_START_ALLOWANCE);
        let opened = opening.await;
        self.deadline.set(deadline + began.elapsed());
        opened
    }

    async fn default_page(self: &Rc<Self>) -> Outcome<Rc<Page>> {
        match self.stage.default_page {
            DefaultPage::Kept => self.stage.kept_page().await,
            DefaultPage::Tab => self.own_page().await,
            DefaultPage::Isolated => self.own_context(Emulation::default()).await?.new_page().await,
        }
    }

    async fn own_page(&self) -> Outcome<Rc<Page>> {
        let page = self.stage.context.new_page().await?;
        self.held.borrow_mut().own_pages.push(page.clone());
        Ok(page)
    }

    async fn own_context(self: &Rc<Self>, emulation: Emulation) -> Outcome<Rc<Context>> {
        self.learn_password(&emulation);
        let context = self.stage.new_context(emulation).await?;
        self.held.borrow_mut().own_contexts.push(context.clone());
        self.hold_context(&context);
        Ok(context)
    }

    fn learn_password(&self, emulation: &Emulation) {
        if let Some(credentials) =
            emulation.http_credentials.as_ref().filter(|_| self.stage.recording.is_some())
        {
            self.stage.mask.borrow_mut().learn_password(&credentials.password);
        }
    }

    async fn on_context(self: &Rc<Self>, context: &Rc<Context>, op: ContextOp) -> Answer {
        match op {
            ContextOp::NewPage => answer(self.hold_page(&context.new_page().await?)),
            ContextOp::Close if context.id == self.stage.context.id => {
                Err(Fault::refused("This context outlives the script, and cannot be closed by it"))
            }
            ContextOp::Close => {
                self.stage.close_context(context, true).await;
                answer(())
            }
            ContextOp::Cookies(urls) => answer(context.cookies(&urls).await?),
            ContextOp::AddCookies(cookies) => answer(context.add_cookies(cookies).await?),
            ContextOp::StorageState => answer(context.storage_state().await?),
            ContextOp::Restore(state) => answer(context.restore(&state, None).await?),
            ContextOp::Permit { names, origin } => answer(context.permit(&names, origin.as_deref()).await?),
            ContextOp::Forbid => answer(context.forbid().await?),
            ContextOp::Emulate(changes) => {
                self.learn_password(&changes);
                answer(context.emulate(&changes).await?)
            }
            ContextOp::AddScript { source, binds } => answer(context.add_script(source, binds).await?),
            ContextOp::Fetch(fetch) => answer(context.fetch(fetch).await?),
            ContextOp::Download { guid, how } => answer(context.download(&guid, how).await?),
        }
    }

    async fn on_page(&self, page: &Rc<Page>, op: PageOp, log: &CallLog) -> Answer {
        match op {
            PageOp::Close { run_before_unload } => {
                answer(self.stage.close_page(page, run_before_unload).await?)
            }
            PageOp::BringToFront => answer(page.bring_to_front().await?),
            PageOp::Emulate(changes) => answer(page.emulate(&changes).await?),
            PageOp::AddScript { source, binds } => answer(page.add_script(source, binds).await?),
            PageOp::Keyboard(keys) => answer(page.use_keys(&keys, &self.stage.mask).await?),
            PageOp::Mouse(action) => answer(page.use_mouse(&action).await?),
            PageOp::Screenshot(shot) => answer(page.screenshot(&shot, log).await?),
            PageOp::AnswerDialog { accept, text } => {
                self.transcript.borrow_mut().dialog_answered(page.id, accept, text.as_deref());
                answer(page.answer_dialog(accept, text).await?)
            }
            PageOp::InWorker { session, expression } => page.evaluate_in_worker(&session, expression).await,
            PageOp::Outline => {
                let mut trees = page.outline(log).await?;
                self.stage.learn_secrets().await;
                trees
                    .values_mut()
                    .for_each(|tree| *tree = self.stage.mask.borrow().mask_json(tree).into_owned());
                answer(trees)
            }
            PageOp::Remember { key, text } => answer(page.outlines.borrow_mut().insert(key, text)),
        }
    }

    async fn on_frame(&self, frame: &Frame, op: FrameOp, log: &CallLog) -> Answer {
        let reached =
            |request: Option<Rc<Request>>| answer(request.map(|request| self.hold_request(&request)));
        match op {
            FrameOp::Goto { url, until, referer } => {
                let request = frame.goto(&url, until, referer, log).await?;
                self.stage.recording.iter().for_each(|recording| recording.note_opened(&frame.page, &url));
                reached(request)
            }
            FrameOp::Travel { by, until } => reached(frame.travel(by, until).await?),
            FrameOp::WaitForLoad(state) => reached(frame.wait_for(state).await?),
            FrameOp::SetContent { html, until } => answer(frame.set_content(&html, until).await?),
            FrameOp::Title => {
                answer(frame.page.retry(log, async |_| frame.call::<String>("title", ()).await).await?)
            }
            FrameOp::Owner => answer(self.hold_handle(frame.element().await?)),
            FrameOp::Evaluate(evaluation) => {
                let handles =
                    evaluation.handles.iter().map(|id| self.handle(*id)).collect::<Outcome<Vec<_>>>()?;
                let result = frame.evaluate(&evaluation, &handles).await?;
                if evaluation.as_handle { answer(self.hold_handle(result)) } else { result.encoded_value() }
            }
        }
    }

    async fn on_element(&self, target: &Target, op: ElementOp, log: &CallLog) -> Answer {
        match op {
            ElementOp::Act { name, argument } => target.call("act", &name, &argument, log).await,
            ElementOp::Read { name, argument } => target.call("read", &name, &argument, log).await,
            ElementOp::Probe { name, argument, all } => {
                answer(target.probe(&name, &argument, all, log).await?)
            }
            ElementOp::Point(how) => answer(target.point(&how, log).await?),
            ElementOp::Fill { value, force } => {
                answer(target.fill(&value, force, &self.stage.mask, log).await?)
            }
            ElementOp::Box { wait } => answer(target.bounding_box(wait, log).await?),
            ElementOp::ContentFrame => answer(target.content_frame().await?.map(|frame| frame.id)),
            ElementOp::Durable => answer(target.durable().await?),
            ElementOp::Handles(which) => {
                let handles = target.handles(which, log).await?;
                let frame = handles.first().map(|handle| handle.frame.id.clone());
                let handles: Vec<Value> =
                    handles.into_iter().map(|handle| self.hold_handle(handle)).collect();
                answer(json!({ "frame": frame, "handles": handles }))
            }
        }
    }
}

async fn on_request(request: &Request, op: RequestOp) -> Answer {
    match op {
        RequestOp::Reach(stage) => {
            request.reach(stage).await?;
            answer(request.state())
        }
        RequestOp::Body => {
            request.reach(crate::browser::Stage::End).await?;
            answer(STANDARD.encode(request.response_body().await?))
        }
    }
}
