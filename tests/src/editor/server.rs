//! The server's process, and the threads that carry messages between it and a window.

use super::Window;
use crate::terminal::{Output, kill, spawn_piped};
use crate::wait::Watched;
use crate::{Story, binary};
use std::io::{BufRead, BufReader, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Child;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

pub(super) struct Server {
    pub child: Child,
    pub stderr: Output,
    reader: Option<JoinHandle<()>>,
}

impl Server {
    pub fn start(story: &Story, window: &Arc<Watched<Window>>) -> Server {
        let mut child = spawn_piped(story.command(binary()).arg("--stdio"));
        let (outbox, bodies) = mpsc::channel::<String>();
        window.lock().connect(outbox);

        // Writing has its own thread, so that a full pipe never blocks the window.
        let mut stdin = child.stdin.take().unwrap();
        std::thread::spawn(move || {
            bodies.iter().try_for_each(|body| {
                stdin.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
            })
        });

        let (mut stdout, window) = (BufReader::new(child.stdout.take().unwrap()), window.clone());
        let reader = std::thread::spawn(move || {
            let listened = catch_unwind(AssertUnwindSafe(|| {
                while let Some(body) = next_body(&mut stdout) {
                    window.change(|window| window.receive(&body));
                }
            }));
            let why = if listened.is_ok() {
                "the server ended"
            } else {
                "the editor could not handle a message"
            };
            window.change(|window| window.ended = Some(why.to_owned()));
        });
        Server {
            stderr: Output::collect(child.stderr.take().unwrap()),
            child,
            reader: Some(reader),
        }
    }

    pub fn kill(&mut self) {
        kill(&mut self.child);
        if let Some(reader) = self.reader.take() {
            reader.join().unwrap();
        }
    }
}

fn next_body(from: &mut impl BufRead) -> Option<String> {
    let mut length = None;
    for line in from.lines() {
        let line = line.ok()?;
        if line.is_empty() {
            break;
        }
        let (name, value) =
            line.split_once(": ").unwrap_or_else(|| panic!("not an LSP header: {line:?}"));
        if name == "Content-Length" {
            length = value.parse().ok();
        }
    }
    let mut body = vec![0; length?];
    from.read_exact(&mut body).ok()?;
    Some(String::from_utf8(body).expect("UTF-8 from the server"))
}
