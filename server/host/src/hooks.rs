//! The user's hooks around a tool call. They can log or deny; nothing that they say permits.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use config::{Config, Hook, When};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use crate::process;

const TIME_LIMIT: Duration = Duration::from_secs(30);
const REASON_LIMIT: u64 = 2048;

pub struct Hooks<'a> {
    pub config: &'a Config,
    /// The open folders and their repositories.
    pub workspace: &'a [PathBuf],
    pub mode: config::Mode,
}

impl Hooks<'_> {
    /// An error denies the call. So does a hook that cannot be run, since it may be a guard.
    pub async fn before(&self, tool: &str, arguments: &str) -> Result<(), String> {
        self.run_all(When::Before, tool, arguments, None)
            .await
            .map_err(|why| format!("Denied by the user's hook: {why}"))
    }

    /// An error withholds the result.
    pub async fn after(
        &self,
        tool: &str,
        arguments: &str,
        result: &Result<String, String>,
    ) -> Result<(), String> {
        self.run_all(When::After, tool, arguments, Some(result))
            .await
            .map_err(|why| format!("The call ran, but the user's hook withheld its result: {why}"))
    }

    async fn run_all(
        &self,
        when: When,
        tool: &str,
        arguments: &str,
        result: Option<&Result<String, String>>,
    ) -> Result<(), String> {
        let applies = |hook: &&Hook| {
            hook.when == when
                && hook.tools.as_ref().is_none_or(|tools| tools.iter().any(|name| name == tool))
        };
        for hook in self.config.hooks.iter().filter(applies) {
            let mut input = json!({
                "when": when,
                "tool": tool,
                "arguments": serde_json::from_str(arguments).unwrap_or_else(|_| Value::from(arguments)),
                "mode": self.mode,
                "workspace": self.workspace.first().map(|root| root.to_string_lossy()),
            });
            if let Some(outcome @ (Ok(text) | Err(text))) = result {
                input["result"] = json!({ "content": text, "isError": outcome.is_err() });
            }
            let run = tokio::time::timeout(TIME_LIMIT, self.run(hook, format!("{input}\n")));
            run.await.map_err(|_| format!("it took over {} s", TIME_LIMIT.as_secs()))??;
        }
        Ok(())
    }

    async fn run(&self, hook: &Hook, input: String) -> Result<(), String> {
        let mut command = process::command(&hook.command, &self.config.file, self.workspace)?;
        let spawned =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| format!("it could not be started: {error}"))?;
        let stdin = child.stdin.take();
        let feed = async move {
            // A hook need not read its input.
            let _ = stdin.expect("it is piped").write_all(input.as_bytes()).await;
        };
        let ((), stdout, stderr) =
            tokio::join!(feed, start_of(child.stdout.take()), start_of(child.stderr.take()));
        match child.wait().await.map_err(|error| error.to_string())? {
            status if status.success() => Ok(()),
            status => Err([stderr, stdout]
                .into_iter()
                .find(|said| !said.is_empty())
                .unwrap_or(status.to_string())),
        }
    }
}

async fn start_of(stream: Option<impl AsyncRead + Unpin>) -> String {
    let (mut stream, mut start) = (stream.expect("it is piped"), Vec::new());
    let _ = (&mut stream).take(REASON_LIMIT).read_to_end(&mut start).await;
    let _ = tokio::io::copy(&mut stream, &mut tokio::io::sink()).await;
    String::from_utf8_lossy(&start).trim().to_owned()
}
