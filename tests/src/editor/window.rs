//! The state of an editor window, and how it answers the server.

use super::buffers::{Buffer, Key};
use super::{Client, Encoding, Kind};
use crate::wait::brief;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::mpsc::Sender;

/// How the user meets a `window/showMessageRequest`. Helix always answers with an error.
#[derive(Clone, Debug)]
pub enum Answer {
    /// Picks the action whose title holds this text, in any case; leaves a prompt without one open.
    Pick(&'static str),
    Dismiss,
    Error,
    /// Leaves it open. `Window::answer` can still meet it later.
    Never,
}

pub(super) type Hook = Box<dyn FnMut(&mut Window, &Value) + Send>;

pub struct Window {
    pub(super) client: Client,
    pub(super) root: PathBuf,
    /// The position encoding that was agreed on.
    pub encoding: Encoding,
    /// For prompts from now on. It starts as `Never`.
    pub answers: Answer,
    pub(super) buffers: BTreeMap<Key, Buffer>,
    pub(super) protected: Vec<Key>,
    pub(super) hooks: Vec<Hook>,
    /// The server's requests and notifications.
    pub(super) received: Vec<Value>,
    pub(super) responses: HashMap<u64, Value>,
    pub(super) outbox: Option<Sender<String>>,
    /// Why the server can be heard no more.
    pub(super) ended: Option<String>,
    pub(super) transcript: Vec<String>,
    last_id: u64,
    /// Notifications that Neovim's debounce keeps until after an answer.
    held: Option<Vec<Value>>,
    /// For each `plan/read` under way, the `showDocument` request that waits for it.
    fetching: HashMap<u64, Value>,
    open_prompts: Vec<Value>,
}

impl Window {
    pub(super) fn new(client: Client, root: PathBuf) -> Window {
        Window {
            client,
            root,
            encoding: Encoding::Utf16,
            answers: Answer::Never,
            buffers: BTreeMap::new(),
            protected: Vec::new(),
            hooks: Vec::new(),
            received: Vec::new(),
            responses: HashMap::new(),
            outbox: None,
            ended: None,
            transcript: Vec::new(),
            last_id: 0,
            held: None,
            fetching: HashMap::new(),
            open_prompts: Vec::new(),
        }
    }

    /// The parameters of every request or notification of this method that the server has sent.
    pub fn received(&self, method: &str) -> Vec<Value> {
        self.received
            .iter()
            .filter(|message| message["method"] == method)
            .map(|message| message["params"].clone())
            .collect()
    }

    /// Drops the messages so far, for a story with very many.
    pub fn forget(&mut self) {
        self.received.clear();
        self.transcript.clear();
    }

    /// The parameters of the last of them.
    pub fn last(&self, method: &str) -> Option<&Value> {
        self.received
            .iter()
            .rfind(|message| message["method"] == method)
            .map(|message| &message["params"])
    }

    /// All that the user was told in notifications and prompts, a line each.
    pub fn messages(&self) -> String {
        let told = |message: &&Value| {
            message["method"].as_str().unwrap().starts_with("window/showMessage")
        };
        self.received
            .iter()
            .filter(told)
            .map(|message| format!("{}\n", text(&message["params"]["message"])))
            .collect()
    }

    /// All progress reports, a line each: `begin`, `report` or `end`, then the title and message.
    pub fn progress(&self) -> String {
        let line = |value: &Value| {
            format!(
                "{} {} {}\n",
                text(&value["kind"]),
                text(&value["title"]),
                text(&value["message"])
            )
        };
        self.received("$/progress").iter().map(|params| line(&params["value"])).collect()
    }

    /// The diagnostics last published for a document.
    pub fn diagnostics(&self, name: &str) -> Vec<Value> {
        let mut published = self.received("textDocument/publishDiagnostics").into_iter();
        let last = published.rfind(|params| self.key(text(&params["uri"])) == self.key(name));
        last.map_or(Vec::new(), |params| params["diagnostics"].as_array().unwrap().clone())
    }

    /// Meets the oldest open prompt that can be met in this way, and says whether there was one.
    pub fn answer(&mut self, answer: &Answer) -> bool {
        let outcome = |prompt: &Value| match answer {
            Answer::Pick(title) => (prompt["params"]["actions"].as_array()?.iter())
                .find(|action| {
                    text(&action["title"]).to_lowercase().contains(&title.to_lowercase())
                })
                .map(|action| json!({"id": prompt["id"], "result": action})),
            Answer::Dismiss => Some(json!({"id": prompt["id"], "result": null})),
            Answer::Error => Some(failure(prompt, -32603, "the prompt failed")),
            Answer::Never => None,
        };
        let found = self
            .open_prompts
            .iter()
            .enumerate()
            .find_map(|(index, prompt)| Some((index, outcome(prompt)?)));
        let Some((index, response)) = found else { return false };
        self.open_prompts.remove(index);
        self.send(response);
        true
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        let message = call(method, params);
        match &mut self.held {
            Some(held) => held.push(message),
            None => self.send(message),
        }
    }

    /// Sends a request, and gives the id for `Editor::response`.
    pub fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let mut message = call(method, params);
        message["id"] = self.last_id.into();
        self.send(message);
        self.last_id
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        // Waiting asks for the status over and over.
        if message["params"]["command"] != "plan.status" {
            self.transcript.push(format!("editor: {}", brief(&body)));
        }
        self.send_raw(body);
    }

    /// Sends a message's body as it is, JSON or not.
    pub fn send_raw(&mut self, body: String) {
        if let Some(outbox) = &self.outbox {
            // A dead server is reported by whoever waits for it.
            let _ = outbox.send(body);
        }
    }

    /// Forgets the prompts and requests of a server that is gone.
    pub(super) fn connect(&mut self, outbox: Sender<String>) {
        (self.outbox, self.ended) = (Some(outbox), None);
        self.open_prompts.clear();
        self.fetching.clear();
    }

    pub(super) fn receive(&mut self, body: &str) {
        let message: Value = serde_json::from_str(body).expect("JSON from the server");
        if message["result"]["phase"].is_null() {
            self.transcript.push(format!("server: {}", brief(body)));
        }
        if message.get("method").is_some() {
            if message.get("id").is_some() {
                self.serve(&message);
            }
            self.received.push(message);
        } else if let Some(id) = message["id"].as_u64() {
            match self.fetching.remove(&id) {
                Some(request) => self.show_fetched(&request, message["result"]["text"].as_str()),
                None => drop(self.responses.insert(id, message)),
            }
        }
    }

    fn serve(&mut self, request: &Value) {
        let params = &request["params"];
        match text(&request["method"]) {
            "workspace/applyEdit" => self.serve_edit(request),
            "window/showDocument" if request["params"]["external"] == true => {
                self.reply(request, json!({"success": true}))
            }
            "window/showDocument" => self.show(request),
            "window/showMessageRequest" if self.client.kind != Kind::Helix => {
                self.open_prompts.push(request.clone());
                self.answer(&self.answers.clone());
            }
            "workspace/configuration" => {
                self.reply(request, json!(vec![(); params["items"].as_array().unwrap().len()]))
            }
            "window/workDoneProgress/create" | "client/registerCapability" => {
                self.reply(request, Value::Null)
            }
            method if method.ends_with("/refresh") && self.client.kind != Kind::Helix => {
                self.reply(request, Value::Null)
            }
            _ => self.send(failure(request, -32601, "Method not found")),
        }
    }

    fn serve_edit(&mut self, request: &Value) {
        let edit = &request["params"]["edit"];
        self.held = (self.client.kind == Kind::Neovim || self.client.silent).then(Vec::new);
        let mut hooks = std::mem::take(&mut self.hooks);
        hooks.iter_mut().for_each(|hook| hook(self, edit));
        self.hooks = hooks;
        let answer = self.apply(edit);
        self.reply(request, answer);
        let held = self.held.take().filter(|_| !self.client.silent);
        held.into_iter().flatten().for_each(|message| self.send(message));
    }

    fn show(&mut self, request: &Value) {
        let uri = text(&request["params"]["uri"]);
        match self.key(uri) {
            Key::Virtual(_) if !self.client.virtual_documents => {
                self.reply(request, json!({"success": false}))
            }
            Key::Virtual(_) if !self.is_open(uri) => {
                let id = self.ask("plan/read", json!({"uri": self.uri(uri)}));
                self.fetching.insert(id, request.clone());
            }
            _ => {
                self.open(uri);
                self.reply(request, json!({"success": true}));
            }
        }
    }

    fn show_fetched(&mut self, request: &Value, content: Option<&str>) {
        let uri = text(&request["params"]["uri"]);
        if let Some(content) = content.filter(|_| !self.is_open(uri)) {
            self.adopt(self.key(uri), content.to_owned(), false);
        }
        self.reply(request, json!({"success": content.is_some()}));
    }

    fn reply(&mut self, request: &Value, result: Value) {
        self.send(json!({"id": request["id"], "result": result}));
    }
}

fn call(method: &str, params: Value) -> Value {
    if params.is_null() {
        json!({"method": method})
    } else {
        json!({"method": method, "params": params})
    }
}

fn failure(request: &Value, code: i32, message: &str) -> Value {
    json!({"id": request["id"], "error": {"code": code, "message": message}})
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
