//! The parent's hold on a child that runs one script.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdout, Command};
use tokio::sync::mpsc;

use crate::error::Result;
use crate::process::bare_copy;

/// Of one message, such as a file that a script writes.
pub(super) const MAX_MESSAGE_BYTES: u64 = 64 << 20;

/// Dropping it kills the child.
pub(crate) struct Sandbox {
    child: Child,
    pub(super) input: mpsc::UnboundedSender<String>,
    output: BufReader<ChildStdout>,
    /// The line so far, kept here so that a read can be cancelled.
    line: Vec<u8>,
}

impl Sandbox {
    /// The child loads the API at once, so one that is started early is ready when its script comes.
    pub(crate) fn spawn() -> Result<Self> {
        let mut command = Command::from(bare_copy()?);
        command.args(["internal", "sandbox"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
        let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).expect("both were piped");
        let (input, mut to_write) = mpsc::unbounded_channel::<String>();
        let api = super::child::compiled_api()?;
        tokio::task::spawn_local(async move {
            stdin.write_all(api).await?;
            while let Some(line) = to_write.recv().await {
                stdin.write_all((line + "\n").as_bytes()).await?;
            }
            std::io::Result::Ok(())
        });
        Ok(Self { child, input, output: BufReader::new(stdout), line: Vec::new() })
    }

    pub(crate) fn if_alive(mut self) -> Option<Self> {
        matches!(self.child.try_wait(), Ok(None)).then_some(self)
    }

    /// None if the child has died, or has sent a line that is too long.
    pub(super) async fn next_line(&mut self) -> Option<Vec<u8>> {
        let room = MAX_MESSAGE_BYTES.saturating_sub(self.line.len() as u64);
        (&mut self.output).take(room).read_until(b'\n', &mut self.line).await.ok()?;
        Some(std::mem::take(&mut self.line)).filter(|line| line.ends_with(b"\n"))
    }
}
