//! Routines, against a small app with a sign-in, CSRF tokens and a memory of what was created.

mod batch;
mod record;
mod run;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::support::{BINARY, Ran, TestRepo, project};

const ADD_NOTE: &str = "/* ---
description: Add a note
url: /notes
params:
  title: { type: string }
  colour: { enum: [red, green], default: red }
--- */
return await tab.requestJson('/api/notes', {
  method: 'POST',
  headers: { 'content-type': 'application/json', 'x-csrf-token': tab.getCsrfToken() },
  body: JSON.stringify({ title, colour }),
});
";

/// Killed when dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct App {
    repo: TestRepo,
    url: String,
    _server: Running,
}

impl App {
    fn start() -> Self {
        let repo = TestRepo::with(&[("routines/add-note.js", ADD_NOTE)]);
        let mut node = repo.program("node");
        node.arg(project("tests/it/routine/app.mjs")).arg(repo.outside("created.jsonl"));
        let mut server = Running(node.stdout(Stdio::piped()).spawn().unwrap());
        let url = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { repo, url, _server: server }
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.repo.program(BINARY);
        command.arg("routine").args(args).args(["--base-url", &self.url]);
        command
    }

    fn routine(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args))
    }

    /// The titles of the notes that the server has, in order.
    fn created(&self) -> Vec<String> {
        let log = std::fs::read_to_string(self.repo.outside("created.jsonl")).unwrap();
        log.lines().map_while(|line| serde_json::from_str(line).ok()).collect()
    }
}
