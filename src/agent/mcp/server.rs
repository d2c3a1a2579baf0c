//! The protocol's side: rmcp over standard input and output, with each call on a thread of its own.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::{RwLock, mpsc};

use super::tool::Answer;
use super::{Request, Setup, answer, catalogue};
use crate::agent::guide;
use crate::error::{Error, Kind, Result};
use crate::ledger::CallOutcome;
use crate::process;

/// How long calls that are under way get to tear down what they started, once the client has gone.
const GRACE: Duration = Duration::from_secs(10);
/// As much as the main thread has, on which the same work runs for the command line.
const STACK_BYTES: usize = 8 << 20;

struct Server {
    setup: Arc<Setup>,
    /// Each call holds it for reading.
    at_work: Arc<RwLock<()>>,
}

/// Returns when the client closes standard input, or on a signal.
pub(crate) fn serve(setup: Setup) -> Result<()> {
    let at_work = Arc::new(RwLock::new(()));
    let server = Server { setup: Arc::new(setup), at_work: at_work.clone() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let asked_to_end = process::asked_to_end()?;
        tokio::select! {
            served = listen(server) => served,
            () = asked_to_end => Ok(()),
        }
    });
    process::interrupt();
    runtime.block_on(async { drop(tokio::time::timeout(GRACE, at_work.write()).await) });
    // Dropping it would wait for a read of standard input that may never end.
    runtime.shutdown_background();
    served
}

async fn listen(server: Server) -> Result<()> {
    match server.serve(rmcp::transport::stdio()).await {
        Ok(running) => running.waiting().await.map(drop).map_err(|error| Error::caused_by(Kind::Io, &error)),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => {
            Err(Error::caused_by(Kind::Usage, &error).hint("`diffproof mcp` is started by an MCP client"))
        }
    }
}

fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("diffproof", env!("CARGO_PKG_VERSION")))
            .with_instructions(guide::the_loop())
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = catalogue(&self.setup).into_iter().map(|tool| {
            rmcp::model::Tool::new(tool.name.clone(), tool.description.clone(), tool.schema())
                .with_annotations(ToolAnnotations::new().read_only(tool.is_read_only))
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let request = Request {
            client: context.client_info().map_or("unknown".to_owned(), |client| client.name),
            tool: params.name.into_owned(),
            arguments: params.arguments.unwrap_or_default(),
        };
        let (setup, at_work) = (self.setup.clone(), self.at_work.clone().read_owned().await);
        let (sender, mut progress) = mpsc::unbounded_channel();
        let (done, answered) = tokio::sync::oneshot::channel();
        // Not one of the runtime's threads: recording starts a runtime of its own.
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            drop(done.send(answer(&setup, &request, &|line| drop(sender.send(plain(line))))));
            drop(at_work);
        });
        let internal = |error: &dyn std::fmt::Display| ErrorData::internal_error(error.to_string(), None);
        worker.map_err(|error| internal(&error))?;

        let mut steps = 0.0;
        while let Some(line) = progress.recv().await {
            steps += 1.0;
            if let Some(token) = context.meta.get_progress_token() {
                // A client that has stopped listening does not stop the work.
                let _ = context
                    .peer
                    .notify_progress(ProgressNotificationParam::new(token, steps).with_message(line.trim()))
                    .await;
            }
        }
        let answer = answered
            .await
            .map_err(|error| internal(&error))?
            .unwrap_or_else(|error| Answer::of_error(&error));
        let mut result = CallToolResult::success(vec![ContentBlock::text(plain(&answer.text))]);
        result.structured_content = Some(answer.document);
        result.is_error = Some(matches!(answer.outcome, CallOutcome::Failed | CallOutcome::Error));
        Ok(result.into())
    }
}
