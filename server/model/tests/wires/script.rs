//! Says the same thing on each wire, and asks a model behind a scripted server.

use std::path::Path;

use config::{Api, Config, Role, Sources};
use plan_ls_model::{Conversation, Error, Event, Model, Models, Reply, Tool};
use serde_json::{Value, json};

use crate::server::{Answer, Server};

pub const WIRES: [Api; 4] = [Api::Chat, Api::Responses, Api::Messages, Api::Ollama];

pub async fn on_each_wire(test: impl AsyncFn(Api)) {
    futures::future::join_all(WIRES.map(|api| test(api))).await;
}

pub fn stream(api: Api, events: impl IntoIterator<Item = Value>) -> Answer {
    let frame = |event: Value| match api {
        Api::Ollama => format!("{event}\n"),
        _ => format!("data: {}\n\n", event.as_str().map_or(event.to_string(), String::from)),
    };
    Answer::new(200, events.into_iter().map(frame).collect::<String>())
}

pub fn says(api: Api, text: &str) -> Answer {
    stream(api, [turn(api, text, &[]), end(api, false)].concat())
}

pub fn delta(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

/// A turn without its end: the text, then a call to `read_file` for each of `arguments`.
pub fn turn(api: Api, text: &str, arguments: &[&str]) -> Vec<Value> {
    let mut events = match api {
        Api::Chat => vec![delta(json!({"content": text}))],
        Api::Ollama => vec![json!({"message": {"content": text}, "done": false})],
        Api::Messages => vec![
            json!({"type": "message_start", "message": {"usage": {"input_tokens": 100}}}),
            json!({"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}),
            json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}}),
        ],
        Api::Responses => vec![
            json!({"type": "response.output_text.delta", "delta": text}),
            json!({"type": "response.output_item.done", "item": {
                "type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}}),
        ],
    };
    for (index, arguments) in (1..).zip(arguments) {
        events.extend(call(api, index, arguments));
    }
    events
}

fn call(api: Api, index: usize, arguments: &str) -> Vec<Value> {
    let (id, name) = (format!("call{index}"), "read_file");
    let (start, rest) = arguments.split_at(2);
    match api {
        Api::Chat => vec![
            delta(
                json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": start}}]}),
            ),
            delta(json!({"tool_calls": [{"index": index, "function": {"arguments": rest}}]})),
        ],
        Api::Ollama => {
            let arguments = serde_json::from_str(arguments).unwrap_or_else(|_| json!(arguments));
            vec![
                json!({"message": {"tool_calls": [{"id": id, "function": {"name": name, "arguments": arguments}}]}}),
            ]
        }
        Api::Messages => {
            let piece = |json| json!({"type": "content_block_delta", "index": index, "delta": {"type": "input_json_delta", "partial_json": json}});
            let block = json!({"type": "tool_use", "id": id, "name": name});
            vec![
                json!({"type": "content_block_start", "index": index, "content_block": block}),
                piece(start),
                piece(rest),
            ]
        }
        Api::Responses => {
            let piece = |json| json!({"type": "response.function_call_arguments.delta", "output_index": index, "delta": json});
            let item = |arguments| json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments});
            vec![
                json!({"type": "response.output_item.added", "output_index": index, "item": item("")}),
                piece(start),
                piece(rest),
                json!({"type": "response.output_item.done", "output_index": index, "item": item(arguments)}),
            ]
        }
    }
}

/// The end of a turn of 100 tokens in and 7 out.
pub fn end(api: Api, cut_off: bool) -> Vec<Value> {
    let reason = |cut, whole| if cut_off { cut } else { whole };
    match api {
        Api::Chat => vec![
            json!({"choices": [{"delta": {}, "finish_reason": reason("length", "stop")}]}),
            json!({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 7}}),
            json!("[DONE]"),
        ],
        Api::Ollama => vec![
            json!({"done": true, "done_reason": reason("length", "stop"), "prompt_eval_count": 100, "eval_count": 7}),
        ],
        Api::Messages => vec![
            json!({"type": "message_delta", "delta": {"stop_reason": reason("max_tokens", "end_turn")}, "usage": {"output_tokens": 7}}),
            json!({"type": "message_stop"}),
        ],
        Api::Responses => {
            vec![json!({"type": reason("response.incomplete", "response.completed"), "response": {
                "incomplete_details": cut_off.then(|| json!({"reason": "max_output_tokens"})),
                "usage": {"input_tokens": 100, "output_tokens": 7},
            }})]
        }
    }
}

pub fn rejects(status: u16, message: &str) -> Answer {
    Answer::new(status, json!({"error": {"message": message}}))
}

pub fn settings(text: &str) -> Config {
    config::parse(text, Path::new("config.toml"), &Sources::default()).unwrap()
}

/// `more` continues the provider's table.
pub fn provider(api: Api, url: &str, more: &str) -> Config {
    settings(&format!(
        "plan.model = 'mine/m'\n[providers.mine]\napi = '{api}'\nbase_url = '{url}/v1'\n{more}"
    ))
}

pub async fn open(config: &Config) -> Result<Model, Error> {
    Models::with_environment([("MY_KEY", "sk-hunter2")]).open(config, Role::Plan).await
}

/// Opens `name` with only these variables set.
pub async fn open_with(name: &str, more: &str, variables: &[(&str, &str)]) -> Result<Model, Error> {
    let config = settings(&format!("plan.model = '{name}'\n{more}"));
    Models::with_environment(variables.iter().copied()).open(&config, Role::Plan).await
}

/// A conversation in which the user has spoken, and what has streamed in it.
pub struct Dialog {
    pub model: Model,
    pub conversation: Conversation,
    pub shown: String,
    pub arguments: String,
    pub retries: Vec<(std::time::Duration, String)>,
}

impl Dialog {
    pub fn new(model: Model) -> Self {
        let properties = json!({"path": {"type": "string"}, "limit": {"type": "integer"}});
        let tool = Tool {
            name: "read_file".into(),
            description: "Reads a file.".into(),
            parameters: json!({"type": "object", "properties": properties}),
        };
        let mut conversation = model.converse("Be brief.", vec![tool]);
        conversation.push_user("Hello");
        Self {
            model,
            conversation,
            shown: String::new(),
            arguments: String::new(),
            retries: vec![],
        }
    }

    pub async fn with(api: Api, server: &Server, more: &str) -> Self {
        Self::new(open(&provider(api, &server.url, more)).await.unwrap())
    }

    pub async fn scripted(api: Api, answers: impl IntoIterator<Item = Answer>) -> (Self, Server) {
        let server = Server::start(answers).await;
        (Self::with(api, &server, "").await, server)
    }

    pub async fn ask(&mut self, schema: Option<&Value>) -> Result<Reply, Error> {
        let mut on = |event: Event<'_>| match event {
            Event::Text(text) => self.shown.push_str(text),
            Event::Arguments { name, so_far } => self.arguments = format!("{name} {so_far}"),
            Event::Retry { wait, reason } => {
                self.shown.clear();
                self.retries.push((wait, reason.into()));
            }
            Event::Thinking => {}
        };
        self.model.reply(&mut self.conversation, schema, &mut on).await
    }

    pub async fn reply(&mut self) -> Reply {
        self.ask(None).await.unwrap()
    }

    /// The message of a failure, which must have left the conversation as it was.
    pub async fn failure(&mut self) -> String {
        let before = json!(self.conversation);
        let error = self.ask(None).await.unwrap_err();
        assert_eq!(json!(self.conversation), before);
        error.to_string()
    }
}

#[track_caller]
pub fn assert_says(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{part:?} is missing from {message:?}");
    }
}
