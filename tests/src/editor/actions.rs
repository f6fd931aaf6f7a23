//! Code actions: listing them for a selection, and picking one.

use super::{Editor, Status};
use serde_json::{Value, json};

impl Editor<'_> {
    /// The actions with the first `selection` of a document selected, given the diagnostics published there.
    #[track_caller]
    pub fn actions(&self, name: &str, selection: &str) -> Vec<Value> {
        self.open(name);
        let range = self.window().range_of(name, selection);
        let line = |range: &Value, end: &str| range[end]["line"].as_u64();
        let mut diagnostics = self.diagnostics(name);
        diagnostics.retain(|found| {
            line(&found["range"], "start") <= line(&range, "end")
                && line(&range, "start") <= line(&found["range"], "end")
        });
        self.actions_in(name, &range, &diagnostics)
    }

    /// The actions for any range, with any diagnostics, such as another server's.
    #[track_caller]
    pub fn actions_in(&self, name: &str, range: &Value, diagnostics: &[Value]) -> Vec<Value> {
        let context = json!({"diagnostics": diagnostics, "triggerKind": 1});
        let params =
            json!({"textDocument": {"uri": self.uri(name)}, "range": range, "context": context});
        self.request("textDocument/codeAction", params).as_array().cloned().unwrap_or_default()
    }

    /// Picks the first action whose title holds `title`, in any case, and waits until its work is over.
    #[track_caller]
    pub fn pick(&self, actions: &[Value], title: &str) -> Status {
        match self.try_pick(actions, title) {
            Ok(()) => self.settle(),
            Err(message) => panic!("the action {title:?} was refused: {message}"),
        }
    }

    #[track_caller]
    pub fn try_pick(&self, actions: &[Value], title: &str) -> Result<(), String> {
        let titles: Vec<_> =
            actions.iter().map(|action| action["title"].as_str().unwrap()).collect();
        let Some(index) =
            titles.iter().position(|whole| whole.to_lowercase().contains(&title.to_lowercase()))
        else {
            panic!("no action {title:?} among {titles:#?}")
        };
        let mut action = actions[index].clone();
        if action["edit"].is_null() && action["command"].is_null() {
            action = self.try_request("codeAction/resolve", action)?;
        }
        if !action["edit"].is_null() {
            assert_eq!(self.window().apply(&action["edit"])["applied"], true);
        }
        let command = if action["command"].is_string() { &action } else { &action["command"] };
        match command["command"].as_str() {
            Some(name) => self.try_command(name, &command["arguments"]).map(drop),
            None => Ok(()),
        }
    }
}
