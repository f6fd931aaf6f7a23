//! A simulated editor with real buffers, attached to a server of its own over standard I/O.

mod actions;
mod apply;
mod buffers;
mod client;
mod commands;
mod positions;
mod server;
mod status;
mod window;

pub use client::{Client, EDITORS, HELIX, Kind, NEOVIM, NEOVIM_PLUGIN, VS_CODE};
pub use positions::{ENCODINGS, Encoding};
pub use status::Status;
pub use window::{Answer, Window};

use crate::Story;
use crate::wait::{Watched, brief};
use buffers::Key;
use parking_lot::MutexGuard;
use serde_json::{Value, json};
use server::Server;
use std::sync::Arc;

/// Dropping it kills the server and saves nothing.
pub struct Editor<'a> {
    story: &'a Story,
    window: Arc<Watched<Window>>,
    server: Server,
    /// The server's answer to `initialize`.
    pub initialized: Value,
}

impl<'a> Editor<'a> {
    pub(crate) fn launch(story: &'a Story, client: Client) -> Editor<'a> {
        let window = Arc::new(Watched::new(Window::new(client, story.root.clone())));
        let mut editor = Editor {
            story,
            server: Server::start(story, &window),
            window,
            initialized: Value::Null,
        };
        editor.initialize();
        editor
    }

    fn initialize(&mut self) {
        let params = self.window().client.initialize(&self.story.root);
        self.initialized = self.request("initialize", params);
        let mut window = self.window();
        let agreed = self.initialized["capabilities"]["positionEncoding"].clone();
        window.encoding =
            serde_json::from_value::<Option<_>>(agreed).unwrap().unwrap_or(Encoding::Utf16);
        window.notify("initialized", json!({}));
        let open: Vec<_> = window.buffers.keys().cloned().collect();
        open.iter().for_each(|key| window.announce(key));
    }

    /// Kills the server and starts another. The buffers stay open.
    pub fn restart(&mut self) {
        self.server.kill();
        self.server = Server::start(self.story, &self.window);
        self.initialize();
    }

    /// Quits in good order without saving, and gives the server's exit code. Its input stays open.
    pub fn quit(mut self) -> Option<i32> {
        self.request("shutdown", Value::Null);
        self.window().notify("exit", Value::Null);
        self.window.until("the server to exit", |window| window.ended.clone());
        self.server.child.wait().unwrap().code()
    }

    pub fn process_id(&self) -> u32 {
        self.server.child.id()
    }

    /// The buffers and all that was received. The editor stands still while this is held.
    pub fn window(&self) -> MutexGuard<'_, Window> {
        self.window.lock()
    }

    /// What the server has written to standard error.
    pub fn log(&self) -> String {
        self.server.stderr.so_far()
    }

    /// Waits until `look` finds something. It looks after each message from the server.
    #[track_caller]
    pub fn wait_for<T>(&self, what: &str, mut look: impl FnMut(&mut Window) -> Option<T>) -> T {
        match self
            .window
            .until(what, |window| look(window).map(Ok).or_else(|| window.ended.clone().map(Err)))
        {
            Ok(found) => found,
            Err(why) => panic!("{why} while the story waited for {what}"),
        }
    }

    /// Waits until an open buffer holds `text`, and gives all of it.
    #[track_caller]
    pub fn wait_for_text(&self, name: &str, text: &str) -> String {
        self.wait_for(&format!("{text:?} in {name}"), |window| {
            window.is_open(name).then(|| window.text(name)).filter(|whole| whole.contains(text))
        })
    }

    /// Waits until the user is told something that holds `text`, and gives that line.
    #[track_caller]
    pub fn wait_for_message(&self, text: &str) -> String {
        self.wait_for(&format!("a message with {text:?}"), |window| {
            window.messages().lines().find(|line| line.contains(text)).map(str::to_owned)
        })
    }

    /// Waits for a prompt that can be met in this way, and meets it.
    #[track_caller]
    pub fn answer(&self, answer: Answer) {
        self.wait_for(&format!("a prompt to meet with {answer:?}"), |window| {
            window.answer(&answer).then_some(())
        });
    }

    /// Any request. Gives its result or the message of its error.
    #[track_caller]
    pub fn try_request(&self, method: &str, params: Value) -> Result<Value, String> {
        let id = self.window().ask(method, params);
        let mut response = self
            .wait_for(&format!("the answer to {method}"), |window| window.responses.remove(&id));
        match response["error"]["message"].as_str() {
            Some(message) => Err(message.to_owned()),
            None => Ok(response["result"].take()),
        }
    }

    #[track_caller]
    pub fn response(&self, id: u64) -> Value {
        self.wait_for("an answer", |window| window.responses.remove(&id))["result"].take()
    }

    #[track_caller]
    pub fn error_of(&self, id: u64) -> Value {
        self.wait_for("an answer", |window| window.responses.remove(&id))["error"].take()
    }

    /// The result, `null` after an error, or `None` if the server ends first.
    pub fn request_unless_ended(&self, method: &str, params: Value) -> Option<Value> {
        let id = self.window().ask(method, params);
        self.window.until(method, |window| match window.responses.remove(&id) {
            Some(mut response) => Some(Some(response["result"].take())),
            None => window.ended.as_ref().map(|_| None),
        })
    }

    #[track_caller]
    pub fn request(&self, method: &str, params: Value) -> Value {
        match self.try_request(method, params) {
            Ok(result) => result,
            Err(message) => panic!("{method} failed: {message}"),
        }
    }

    /// A request about the place where `text` starts in a document, such as `textDocument/hover`.
    #[track_caller]
    pub fn request_at(&self, method: &str, name: &str, text: &str) -> Value {
        let position = self.window().range_of(name, text)["start"].take();
        self.request(method, json!({"textDocument": {"uri": self.uri(name)}, "position": position}))
    }

    /// Opens a file or a virtual document, unless it is open.
    #[track_caller]
    pub fn open(&self, name: &str) {
        let key = self.window().key(name);
        if matches!(key, Key::File(_)) || self.window().is_open(name) {
            return self.window().open(name);
        }
        let fetched = self.request("plan/read", json!({"uri": self.uri(name)}));
        let mut window = self.window();
        if !window.is_open(name) {
            window.adopt(key, fetched["text"].as_str().unwrap().to_owned(), false);
        }
    }

    /// Lets the user act between the server sending any edit and the editor applying it.
    pub fn before_edits(&self, act: impl FnMut(&mut Window, &Value) + Send + 'static) {
        self.window().hooks.push(Box::new(act));
    }

    /// Lets the user act just before the next edit to this document, too late for the server to know.
    pub fn before_edit_of(&self, name: &str, act: impl FnOnce(&mut Window) + Send + 'static) {
        let (name, mut act) = (name.to_owned(), Some(act));
        self.before_edits(move |window, edit| {
            if let Some(act) = act.take_if(|_| window.touches(edit, &name)) {
                act(window);
            }
        });
    }
}

/// The most used methods of `Window`, so that a story need not ask for the window first.
macro_rules! from_window {
    ($(fn $name:ident($($argument:ident),*) $(-> $result:ty)?;)*) => {
        impl Editor<'_> {$(
            #[track_caller]
            pub fn $name(&self, $($argument: &str),*) $(-> $result)? {
                self.window().$name($($argument),*)
            }
        )*}
    };
}

from_window! {
    fn uri(name) -> String;
    fn text(name) -> String;
    fn replace(name, old, new);
    fn type_after(name, anchor, text);
    fn append(name, text);
    fn set_text(name, text);
    fn save(name);
    fn save_all();
    fn close(name);
    fn messages() -> String;
    fn progress() -> String;
    fn diagnostics(name) -> Vec<Value>;
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        self.server.kill();
        if std::thread::panicking() {
            let window = self.window();
            let recent = &window.transcript[window.transcript.len().saturating_sub(40)..];
            eprintln!("── the last messages with {:?} ──\n{}", window.client, recent.join("\n"));
            for buffer in window.buffers.values().take(10) {
                eprintln!(
                    "── {}, version {} ──\n{}",
                    buffer.uri,
                    buffer.version,
                    brief(&buffer.text)
                );
            }
            eprintln!("── the server's log ──\n{}", self.log());
        }
    }
}
