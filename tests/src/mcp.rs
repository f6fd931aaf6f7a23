//! A scripted MCP server with three tools: one marked read-only, one unmarked and one that writes.

use serde_json::{Value, json};

/// The answer to a message, if it is a request. A tool's result names the tool and its arguments.
pub fn answer(message: &Value) -> Option<Value> {
    let (id, params) = (message.get("id")?, &message["params"]);
    let tool = |name: &str, annotations: Value| json!({"name": name, "description": name, "inputSchema": {"type": "object"}, "annotations": annotations});
    let result = match message["method"].as_str()? {
        "initialize" => json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "scripted", "version": "1"},
        }),
        "tools/list" => json!({"tools": [
            tool("look_up", json!({"readOnlyHint": true})),
            tool("unmarked", json!({})),
            tool("publish", json!({"readOnlyHint": false})),
        ]}),
        "tools/call" => {
            let text = format!("{} got {}", params["name"].as_str()?, params["arguments"]);
            json!({"content": [{"type": "text", "text": text}]})
        }
        _ => {
            return Some(
                json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "no such method"}}),
            );
        }
    };
    Some(json!({"jsonrpc": "2.0", "id": id, "result": result}))
}
