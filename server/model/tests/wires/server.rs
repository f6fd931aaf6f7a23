//! An HTTP server on a private loopback port that plays back answers and records requests.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

#[derive(Clone)]
pub struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    /// Each is an HTTP chunk, which the client reads on its own.
    pub chunks: Vec<Vec<u8>>,
    pub ending: Ending,
}

#[derive(Clone, Copy)]
pub enum Ending {
    Clean,
    HangUp,
    Stall,
    /// The last chunk, for ever.
    Repeat,
}

impl Answer {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self {
            status,
            headers: vec![],
            chunks: vec![body.to_string().into()],
            ending: Ending::Clean,
        }
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    pub fn ending(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }

    pub fn in_pieces(self, size: usize) -> Self {
        Self { chunks: self.chunks.concat().chunks(size).map(Vec::from).collect(), ..self }
    }
}

#[derive(Clone)]
pub struct Received {
    pub target: String,
    pub headers: HashMap<String, String>,
    pub body: String,
}

#[derive(Default)]
pub struct State {
    /// For requests to a model, in order.
    pub answers: VecDeque<Answer>,
    pub requests: Vec<Received>,
    /// For probes, by path. Any other gets a 404.
    pub pages: HashMap<&'static str, Answer>,
    pub probes: Vec<Received>,
    pub connections: usize,
}

pub struct Server {
    pub url: String,
    pub state: Arc<Mutex<State>>,
}

impl Server {
    pub async fn start(answers: impl IntoIterator<Item = Answer>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let answers = answers.into_iter().collect();
        let state = Arc::new(Mutex::new(State { answers, ..State::default() }));
        let shared = state.clone();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                shared.lock().connections += 1;
                tokio::spawn(serve(socket, shared.clone()));
            }
        });
        Self { url, state }
    }

    pub fn page(self, path: &'static str, body: impl ToString) -> Self {
        self.state.lock().pages.insert(path, Answer::new(200, body));
        self
    }

    pub fn requests(&self) -> Vec<Received> {
        self.state.lock().requests.clone()
    }

    pub fn bodies(&self) -> Vec<Value> {
        self.requests().iter().map(|request| serde_json::from_str(&request.body).unwrap()).collect()
    }
}

async fn serve(socket: TcpStream, state: Arc<Mutex<State>>) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut socket = BufReader::new(socket);
    while let Some(request) = receive(&mut socket).await? {
        let answer = choose(&mut state.lock(), request);
        let mut bytes = format!("HTTP/1.1 {} X\r\ntransfer-encoding: chunked\r\n", answer.status);
        for (name, value) in &answer.headers {
            bytes += &format!("{name}: {value}\r\n");
        }
        let mut bytes = (bytes + "\r\n").into_bytes();
        let mut last = Vec::new();
        for chunk in answer.chunks.iter().filter(|chunk| !chunk.is_empty()) {
            last = [format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat();
            bytes.extend(&last);
        }
        socket.write_all(&bytes).await?;
        match answer.ending {
            Ending::Clean => socket.write_all(b"0\r\n\r\n").await?,
            Ending::HangUp => break,
            Ending::Stall => std::future::pending().await,
            Ending::Repeat => loop {
                socket.write_all(&last).await?;
            },
        }
    }
    Ok(())
}

fn choose(state: &mut State, request: Received) -> Answer {
    let answer = if request.body.contains("\"stream\"") {
        state.requests.push(request);
        state.answers.pop_front()
    } else {
        let page = state.pages.get(request.target.as_str()).cloned();
        state.probes.push(request);
        page
    };
    answer.unwrap_or_else(|| Answer::new(404, "no answer is scripted"))
}

async fn receive(socket: &mut BufReader<TcpStream>) -> io::Result<Option<Received>> {
    let mut lines = (&mut *socket).lines();
    let Some(first) = lines.next_line().await? else { return Ok(None) };
    let mut headers = HashMap::new();
    while let Some((name, value)) = lines.next_line().await?.unwrap_or_default().split_once(": ") {
        headers.insert(name.to_owned(), value.to_owned());
    }
    let mut body = vec![0; headers.get("content-length").map_or(0, |size| size.parse().unwrap())];
    socket.read_exact(&mut body).await?;
    let target = first.split(' ').nth(1).unwrap().into();
    Ok(Some(Received { target, headers, body: String::from_utf8(body).unwrap() }))
}
