//! Tries the model in your settings for real: text, a tool call and its result, and a schema.
//! With `--overflow` it also sends more than the context holds.
//!
//!     cargo run -p plan-ls-model --example live

use std::error::Error;

use config::{Role, Sources};
use plan_ls_model::{Models, Tool, ToolResult};
use serde_json::json;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let model = Models::default().open(&config::load(&Sources::default())?, Role::Plan).await?;
    println!("{}: {}, context {:?}", model.name(), model.strategy(), model.context_tokens());
    let path = json!({
        "type": "object",
        "properties": {"path": {"type": "string", "enum": ["a.py", "b.py"]}},
        "required": ["path"],
        "additionalProperties": false,
    });

    let mut conversation = model.converse("Answer briefly.", vec![]);
    conversation.push_user("What is the capital of France?");
    println!("text: {:?}", model.reply(&mut conversation, None, &mut |_| {}).await);
    conversation.push_user("Pick a file.");
    println!("schema: {:?}", model.reply(&mut conversation, Some(&path), &mut |_| {}).await);

    let tool =
        Tool { name: "read_file".into(), description: "Reads a file.".into(), parameters: path };
    let mut conversation = model.converse("Use your tools.", vec![tool]);
    conversation.push_user("Read the file a.py.");
    let reply = model.reply(&mut conversation, None, &mut |_| {}).await;
    println!("call: {reply:?}");
    for call in reply.map(|reply| reply.calls).unwrap_or_default() {
        conversation.push_results(vec![ToolResult {
            id: call.id,
            content: "x = 1".into(),
            is_error: false,
        }]);
    }
    println!("result: {:?}", model.reply(&mut conversation, None, &mut |_| {}).await);

    if std::env::args().any(|argument| argument == "--overflow") {
        let context = model.context_tokens().ok_or("the size of the context is not known")?;
        let mut conversation = model.converse("", vec![]);
        conversation.push_user(&"one two ".repeat(context.try_into()?));
        println!("overflow: {:?}", model.reply(&mut conversation, None, &mut |_| {}).await);
    }
    Ok(())
}
