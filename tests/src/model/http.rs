//! Just enough HTTP/1.1 to stream on a kept connection, and to stall or hang up at any point.

use super::turn::{Break, Turn, http_error};
use super::wire::{Piece, Wire};
use super::{Request, Script};
use crate::wait::Watched;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::net::TcpStream;
use std::time::Instant;

/// An answer that is not a stream.
pub struct Page {
    pub status: u16,
    pub content_type: &'static str,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Page {
    pub fn new(content_type: &'static str, body: impl ToString) -> Page {
        Page { status: 200, content_type, headers: Vec::new(), body: body.to_string() }
    }

    pub fn json(body: &Value) -> Page {
        Page::new("application/json", body)
    }

    pub fn redirect(to: &str) -> Page {
        Page {
            status: 302,
            headers: vec![("location".into(), to.into())],
            ..Page::new("text/plain", "")
        }
    }
}

/// Serves one connection until either side hangs up, which is the only way out.
pub(super) fn serve(stream: TcpStream, script: &Watched<Script>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let (mut from, mut to) = (BufReader::new(&stream), BufWriter::new(&stream));
    loop {
        let request = receive(&mut from)?;
        if let Some(wire) = Wire::of(&request.path) {
            let size = request.raw.len();
            let (turn, number) =
                script.change(|script| (script.answer(request), script.requests.len()));
            match &turn.failure {
                Some((status, message)) => {
                    let headers = turn.headers.clone();
                    send(
                        &mut to,
                        &Page { status: *status, headers, ..Page::json(&wire.error(message)) },
                    )?
                }
                None => {
                    send_stream(&mut to, wire, &turn.headers, wire.stream(&turn, number, size))?
                }
            }
        } else {
            let page = script.lock().pages.get(&request.path).map(|answer| answer(&request));
            script.lock().other_requests.push(request);
            let missing = Page { status: 404, ..Page::json(&json!({"error": "not found"})) };
            send(&mut to, &page.unwrap_or(missing))?;
        }
        to.flush()?;
    }
}

impl Script {
    fn answer(&mut self, request: Request) -> Turn {
        let turn = self.turns.pop_front().or_else(|| Some(self.fallback.as_mut()?(&request)));
        self.requests.push(request);
        turn.unwrap_or_else(|| {
            self.unscripted += 1;
            http_error(400, "the script has no turn left")
        })
    }
}

fn receive(from: &mut impl BufRead) -> io::Result<Request> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if from.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).map_err(io::Error::other)?;
    let headers: HashMap<_, _> = (parsed.headers.iter())
        .map(|header| {
            (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into_owned())
        })
        .collect();
    let mut body =
        vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    from.read_exact(&mut body)?;
    Ok(Request {
        arrived: Instant::now(),
        path: parsed.path.unwrap().to_owned(),
        headers,
        body: serde_json::from_slice(&body).unwrap_or_default(),
        raw: String::from_utf8(body).unwrap(),
    })
}

fn send_head(
    to: &mut impl Write,
    status: u16,
    content_type: &str,
    headers: &[(String, String)],
) -> io::Result<()> {
    write!(to, "HTTP/1.1 {status} Scripted\r\ncontent-type: {content_type}\r\n")?;
    headers.iter().try_for_each(|(name, value)| write!(to, "{name}: {value}\r\n"))
}

fn send(to: &mut impl Write, page: &Page) -> io::Result<()> {
    send_head(to, page.status, page.content_type, &page.headers)?;
    write!(to, "content-length: {}\r\n\r\n{}", page.body.len(), page.body)
}

fn send_stream(
    to: &mut impl Write,
    wire: Wire,
    headers: &[(String, String)],
    pieces: Vec<Piece>,
) -> io::Result<()> {
    send_head(to, 200, wire.content_type(), headers)?;
    to.write_all(b"transfer-encoding: chunked\r\n\r\n")?;
    for piece in pieces {
        match piece {
            Piece::Bytes(bytes) => write!(to, "{:x}\r\n{bytes}\r\n", bytes.len())?,
            Piece::Break(kind) => {
                to.flush()?;
                if !matches!(kind, Break::Pause(gate) if gate.pass()) {
                    return Err(io::ErrorKind::ConnectionAborted.into());
                }
            }
        }
    }
    to.write_all(b"0\r\n\r\n")
}
