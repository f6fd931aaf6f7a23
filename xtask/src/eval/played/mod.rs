//! A model that has no API: a loopback endpoint hands each request to a file, and waits for the
//! reply in another. `cargo xtask play` is the other side.

mod exchange;
mod history;
mod reply;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use parking_lot::Mutex;

use self::exchange::Exchange;
pub use self::exchange::{Options, play};
use self::history::History;
use self::reply::Reply;
use super::usage::Usage;

const BYTES_PER_TOKEN: usize = 4;

pub struct Player {
    address: SocketAddr,
    exchange: Exchange,
    record: Arc<Mutex<Record>>,
}

#[derive(Default)]
struct Record {
    history: History,
    usage: Vec<Usage>,
}

impl Player {
    pub const MODEL: &str = "played/model";

    pub fn start(folder: &Path) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let (exchange, record) = (Exchange::create(folder)?, Arc::<Mutex<Record>>::default());
        let player = Self {
            address: listener.local_addr()?,
            exchange: exchange.clone(),
            record: record.clone(),
        };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if let Err(error) = serve(&stream, &exchange, &record) {
                    eprintln!("warning: a request was not answered: {error:#}");
                }
            }
        });
        Ok(player)
    }

    pub fn config(&self) -> String {
        format!(
            "[providers.played]\napi = \"chat\"\nbase_url = \"http://{}/v1\"\nsilence_seconds = 86400\n\n\
             [plan]\nmodel = \"{}\"\n",
            self.address,
            Self::MODEL
        )
    }

    /// Of the requests since the last call.
    pub fn take_usage(&self) -> Vec<Usage> {
        std::mem::take(&mut self.record.lock().usage)
    }

    /// Empties the cache, so that a task costs the same alone and after others.
    pub fn forget(&self) {
        self.record.lock().history = History::default();
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        if let Err(error) = self.exchange.end() {
            eprintln!("warning: the player was not told of the end: {error:#}");
        }
    }
}

fn serve(mut stream: &TcpStream, exchange: &Exchange, record: &Mutex<Record>) -> Result<()> {
    let (status, body) = match receive(stream)? {
        Some(request) => {
            let seen = record.lock().history.add(&serde_json::from_slice(&request)?);
            let (number, reply) = exchange.ask(&seen.shown)?;
            let reply = Reply::parse(&reply)?;
            let tokens = |bytes: usize| (bytes / BYTES_PER_TOKEN) as u64;
            let usage = Usage {
                input: tokens(seen.bytes),
                cached: tokens(seen.cached_bytes),
                output: tokens(reply.bytes()),
            };
            record.lock().usage.push(usage);
            ("200 OK", reply.stream(number, usage))
        }
        None => ("404 Not Found", String::new()),
    };
    let head = "content-type: text/event-stream\r\nconnection: close";
    Ok(write!(
        stream,
        "HTTP/1.1 {status}\r\n{head}\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    )?)
}

/// The body of a request for a reply; `None` for a probe of what the server is.
fn receive(stream: &TcpStream) -> Result<Option<Vec<u8>>> {
    let (mut stream, mut head) = (BufReader::new(stream), Vec::new());
    while !head.ends_with(b"\r\n\r\n") {
        ensure!(stream.read_until(b'\n', &mut head)? > 0, "the connection closed");
    }
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(&head)?;
    let length = request.headers.iter().find(|it| it.name.eq_ignore_ascii_case("content-length"));
    let mut body = vec![0; str::from_utf8(length.map_or(b"0", |it| it.value))?.parse()?];
    stream.read_exact(&mut body)?;
    Ok((request.path == Some("/v1/chat/completions")).then_some(body))
}
