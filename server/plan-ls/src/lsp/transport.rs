//! Runs tower-lsp over standard input and output, and closes the ways in which it dies: a message
//! that it cannot decode, a handler that panics, and an `exit` with standard input still open.

use std::io::{self, BufRead, Read};
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::runtime::Handle;
use tokio::sync::Notify;
use tower_lsp::jsonrpc::{Error, Request, Response};
use tower_lsp::lsp_types::DidChangeTextDocumentParams;
use tower_lsp::{ExitedError, LspService};
use tower_service::Service;

use super::handlers::Server;

/// A `didOpen` of the largest file that we read, with room for its escapes.
const MESSAGE_LIMIT: u64 = 512 * 1024 * 1024;
const HEADER_LIMIT: u64 = 8 * 1024;
/// Stands in for a message that cannot be decoded, so that it is answered in its turn.
const UNREADABLE: &str = "$/plan-ls/unreadable";
const DID_CHANGE: &str = "textDocument/didChange";
/// For answers that are on their way when the input ends.
const LAST_WORDS: Duration = Duration::from_millis(500);

pub async fn serve(profile: Option<String>) -> ExitCode {
    let (service, socket) = LspService::build(|client| Server::new(client, profile))
        .custom_method("plan/read", Server::read)
        .custom_method("plan/history", Server::history)
        .custom_method("plan/context", Server::context)
        .custom_method("plan/changes", Server::changes)
        .custom_method("window/workDoneProgress/cancel", Server::cancel_progress)
        .finish();
    let connection = service.inner().connection.clone();
    let (exit, shut_down) = (Arc::new(Notify::new()), Arc::new(AtomicBool::new(false)));
    let guarded = Guarded { service, exit: exit.clone(), shut_down: shut_down.clone() };

    let (input, pipe) = tokio::io::duplex(256 * 1024);
    let (runtime, ended) = (Handle::current(), exit.clone());
    std::thread::spawn(move || {
        if let Err(error) = forward(&mut io::stdin().lock(), pipe, &runtime) {
            tracing::error!(%error, "cannot read from the editor");
        }
        std::thread::sleep(LAST_WORDS);
        ended.notify_one();
    });
    // Only commands wait, and never for long, but they must not keep typing from being heard.
    let server = tower_lsp::Server::new(input, tokio::io::stdout(), socket).concurrency_level(1024);
    tokio::select! {
        () = server.serve(guarded) => {}
        () = exit.notified() => {}
        () = crate::signals::asked_to_end() => {}
    }
    if let Some(connection) = connection.get() {
        connection.session.save();
    }
    // The protocol asks for 1 after an exit without a shutdown.
    ExitCode::from(u8::from(!shut_down.load(Ordering::Relaxed)))
}

/// Passes on each message, in a form that tower-lsp is sure to decode.
fn forward(input: &mut impl BufRead, mut pipe: DuplexStream, runtime: &Handle) -> io::Result<()> {
    while let Some(length) = content_length(input)? {
        let mut body = Vec::new();
        let mut message = input.by_ref().take(length);
        if length > MESSAGE_LIMIT {
            io::copy(&mut message, &mut io::sink())?;
        } else {
            message.read_to_end(&mut body)?;
        }
        let body = decodable(&body);
        runtime.block_on(
            pipe.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()),
        )?;
    }
    Ok(())
}

/// Reads up to the end of the next header that gives a length. `None` at the end of the input.
fn content_length(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(HEADER_LIMIT).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match line.rsplit_once("content-length:") {
            Some((_, value)) => length = value.trim().parse().ok(),
            None if line.trim().is_empty() && length.is_some() => return Ok(length),
            None => {}
        }
    }
}

fn decodable(body: &[u8]) -> String {
    let decodes = |body: &str| {
        serde_json::from_str::<Request>(body).is_ok()
            || serde_json::from_str::<Response>(body).is_ok()
    };
    let body = String::from_utf8_lossy(body);
    if decodes(&body) {
        return body.into_owned();
    }
    let mended = without_lone_surrogates(&body);
    if decodes(&mended) {
        return mended;
    }
    let message: Value = serde_json::from_str(&mended).unwrap_or_default();
    let id = Some(&message["id"])
        .filter(|id| message["method"].is_string() && (id.is_i64() || id.is_string()));
    let change = mended.contains(DID_CHANGE).then_some(&mended);
    let params = json!({ "isJson": message.is_object(), "change": change });
    json!({ "jsonrpc": "2.0", "id": id, "method": UNREADABLE, "params": params }).to_string()
}

/// An editor's buffer can hold half of a pair. U+FFFD is as wide in UTF-16, so positions still fit.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |at: usize| {
        json.get(at..at + 6)?.strip_prefix("\\u").and_then(|hex| u16::from_str_radix(hex, 16).ok())
    };
    let mut mended = String::with_capacity(json.len());
    let (mut copied, mut at) = (0, 0);
    while let Some(escape) =
        json.as_bytes().get(at..).and_then(|rest| rest.iter().position(|&byte| byte == b'\\'))
    {
        at += escape;
        at += match (unit(at), unit(at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 12,
            (Some(0xd800..=0xdfff), _) => {
                mended.push_str(&json[copied..at]);
                mended.push('\u{fffd}');
                copied = at + 6;
                6
            }
            _ => 2,
        };
    }
    mended + &json[copied..]
}

struct Guarded {
    service: LspService<Server>,
    exit: Arc<Notify>,
    shut_down: Arc<AtomicBool>,
}

impl Guarded {
    fn lost_change(&self, message: &str) {
        if let Some(connection) = self.service.inner().connection.get() {
            connection.documents.lost_change(message);
        }
    }
}

impl Service<Request> for Guarded {
    type Response = Option<Response>;
    type Error = ExitedError;
    type Future = BoxFuture<'static, Result<Option<Response>, ExitedError>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), ExitedError>> {
        self.service.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let id = request.id().cloned();
        let failure = move |error| Ok(id.map(|id| Response::from_error(id, error)));
        let params = request.params().unwrap_or(&Value::Null);
        match request.method() {
            DID_CHANGE if DidChangeTextDocumentParams::deserialize(params).is_err() => {
                self.lost_change(&params.to_string());
            }
            UNREADABLE => {
                let is_json = params["isJson"] == true;
                params["change"].as_str().inspect(|message| self.lost_change(message));
                return Box::pin(async move {
                    failure(if is_json { Error::invalid_request() } else { Error::parse_error() })
                });
            }
            "shutdown" => self.shut_down.store(true, Ordering::Relaxed),
            "exit" => {
                let exit = self.exit.clone();
                return Box::pin(async move {
                    // For the answer to a `shutdown` that the client did not wait for.
                    tokio::time::sleep(Duration::from_millis(10)).await;
                    exit.notify_one();
                    Ok(None)
                });
            }
            _ => {}
        }
        let answer = AssertUnwindSafe(self.service.call(request)).catch_unwind();
        let mut answer =
            answer.map(|done| done.unwrap_or_else(|_| failure(Error::internal_error()))).boxed();
        // tower-lsp queues handlers, but passes on the client's answers at once. Unless a handler
        // starts here, a yes to a prompt could overtake the typing that came before it.
        match (&mut answer).now_or_never() {
            Some(done) => std::future::ready(done).boxed(),
            None => answer,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let json = r#""\ud83d\ude00 \ud83d é\é \\ud83d \ude00""#;
        assert_eq!(
            without_lone_surrogates(json),
            "\"\\ud83d\\ude00 \u{fffd} é\\é \\\\ud83d \u{fffd}\""
        );
    }
}
