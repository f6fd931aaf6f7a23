//! A model server on loopback that says what a story tells it to, and records what it is asked.

mod http;
mod request;
mod turn;
mod wire;

pub use http::Page;
pub use request::Request;
pub use turn::*;

use crate::wait::{Watched, brief};
use serde_json::Value;
use std::collections::{HashMap, VecDeque};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;

type Handler = Box<dyn Fn(&Request) -> Page + Send>;
type Fallback = Box<dyn FnMut(&Request) -> Turn + Send>;

#[derive(Default)]
struct Script {
    turns: VecDeque<Turn>,
    fallback: Option<Fallback>,
    pages: HashMap<String, Handler>,
    requests: Vec<Request>,
    other_requests: Vec<Request>,
    unscripted: usize,
    stopped: bool,
}

/// A story fails at its end if the model was asked for a turn that the script did not have.
pub struct Model {
    address: SocketAddr,
    script: Arc<Watched<Script>>,
}

impl Model {
    /// Every story has one. Start another to play a second endpoint.
    pub fn start() -> Model {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let model = Model { address: listener.local_addr().unwrap(), script: Arc::default() };
        let script = model.script.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !script.lock().stopped) {
                let script = script.clone();
                std::thread::spawn(move || http::serve(stream, &script));
            }
        });
        model
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Adds turns to the script. Each answers one request.
    pub fn will(&self, turns: impl IntoIterator<Item = Turn>) {
        self.script.lock().turns.extend(turns);
    }

    /// Answers every request that finds the script empty.
    pub fn otherwise(&self, improvise: impl FnMut(&Request) -> Turn + Send + 'static) {
        self.script.lock().fallback = Some(Box::new(improvise));
    }

    /// Answers a path such as `/api/tags` with this JSON. Unknown paths are 404.
    pub fn serves(&self, path: &str, page: Value) {
        self.handles(path, move |_| Page::json(&page));
    }

    /// Plays any other web server.
    pub fn handles(&self, path: &str, answer: impl Fn(&Request) -> Page + Send + 'static) {
        self.script.lock().pages.insert(path.to_owned(), Box::new(answer));
    }

    /// Drops the requests so far, for a story with very many.
    pub fn forget(&self) {
        self.script.lock().requests.clear();
    }

    pub fn turns_left(&self) -> usize {
        self.script.lock().turns.len()
    }

    /// The requests for a turn, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.script.lock().requests.clone()
    }

    /// The requests for any other path.
    pub fn other_requests(&self) -> Vec<Request> {
        self.script.lock().other_requests.clone()
    }

    /// How many turns were asked for, which is also the index of the next request.
    pub fn asked(&self) -> usize {
        self.script.lock().requests.len()
    }

    /// Waits for the request with this index.
    #[track_caller]
    pub fn request(&self, index: usize) -> Request {
        self.script.until("a request to the model", |script| script.requests.get(index).cloned())
    }

    #[track_caller]
    pub fn last(&self) -> Request {
        self.script.lock().requests.last().cloned().expect("the model was never asked")
    }

    /// Whether any request held this text.
    pub fn heard(&self, text: &str) -> bool {
        self.script
            .lock()
            .requests
            .iter()
            .any(|request| request.raw.contains(text) || request.text().contains(text))
    }

    /// The result of every tool call so far, in order.
    pub fn results(&self) -> Vec<String> {
        self.script.lock().requests.iter().flat_map(Request::results).collect()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.script.lock().stopped = true;
        // Wakes the listening thread, so that it sees the flag.
        let _ = TcpStream::connect(self.address);
        let script = self.script.lock();
        if std::thread::panicking() || script.unscripted > 0 {
            eprintln!(
                "── what was new in each request to the model ({} turns unused) ──",
                script.turns.len()
            );
            for (index, request) in script.requests.iter().enumerate() {
                request
                    .news()
                    .iter()
                    .for_each(|message| eprintln!("{index}: {}", brief(&message.to_string())));
            }
            assert!(
                std::thread::panicking(),
                "{} requests found the script empty",
                script.unscripted
            );
        }
    }
}
