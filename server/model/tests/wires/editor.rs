//! An editor as a model.

use std::sync::Arc;

use config::Role;
use futures::StreamExt;
use futures::stream::BoxStream;
use parking_lot::Mutex;
use plan_ls_model::{EditorModel, EditorModels, Error, Models, Part, ToolResult};
use serde_json::{Value, json};

use crate::script::*;
use crate::server::Server;

#[derive(Default)]
struct Editor(Mutex<Vec<Value>>);

#[async_trait::async_trait]
impl EditorModels for Editor {
    async fn list(&self) -> Vec<EditorModel> {
        vec![EditorModel { id: "copilot/m".into(), max_input_tokens: Some(9000), images: None }]
    }

    fn chat(&self, request: Value) -> BoxStream<'static, Result<Part, Error>> {
        self.0.lock().push(request);
        let call = |id: &str| Part::Call {
            id: id.into(),
            name: "read_file".into(),
            arguments: json!({"path": id}),
        };
        futures::stream::iter([Part::Text("Looking".into()), call("a"), call("b")].map(Ok)).boxed()
    }
}

#[tokio::test]
async fn an_editors_model_is_found_and_calls_tools() {
    let editor = Arc::new(Editor::default());
    let models = Models::with_environment([("PLAN_LS_DISCOVER", "vscode")])
        .with_editor(Some(editor.clone()));
    let mut dialog = Dialog::new(models.open(&settings(""), Role::Plan).await.unwrap());
    assert_eq!(
        (dialog.model.name(), dialog.model.context_tokens()),
        ("vscode/copilot/m", Some(9000))
    );
    let reply = dialog.reply().await;
    assert_eq!((&*dialog.shown, &*reply.calls[1].arguments), ("Looking", r#"{"path":"b"}"#));
    assert!(reply.usage.input > 0 && reply.usage.microdollars.is_none());
    dialog.conversation.push_results(vec![ToolResult {
        id: "a".into(),
        content: "text".into(),
        is_error: false,
    }]);
    dialog.reply().await;
    let request = editor.0.lock().pop().unwrap();
    assert_eq!(
        (&request["model"], &request["tools"][0]["function"]["name"]),
        (&json!("copilot/m"), &json!("read_file"))
    );
    assert_eq!(
        request["messages"][3],
        json!({"role": "tool", "tool_call_id": "a", "content": "text"})
    );
}

#[tokio::test]
async fn a_declared_provider_is_not_passed_over_for_the_editor() {
    let server = Server::start([]).await;
    let models = Models::with_environment([]).with_editor(Some(Arc::new(Editor::default())));
    let config =
        settings(&format!("providers.mine = {{ api = 'chat', base_url = '{}' }}", server.url));
    assert_eq!(models.open(&config, Role::Plan).await.unwrap_err().code(), "no_model");
    assert_says(
        &open_with("vscode/m", "", &[]).await.unwrap_err().to_string(),
        &["served by VS Code"],
    );
}
