//! What providers and MCP servers ask of us, from end to end.

use crate::sample::*;
use plan_ls_tests::*;

#[test]
fn an_mcp_server_that_has_no_initialize_is_used() {
    let story = Story::new(PROJECT);
    let server = Model::start();
    server.handles("/mcp", |request| {
        let (message, id) = (&request.body, &request.body["id"]);
        let version = &message["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"];
        if version != "2026-07-28" {
            let error = json!({"code": -32601, "message": "only 2026-07-28 is spoken"});
            let refusal = Page::json(&json!({"jsonrpc": "2.0", "id": id, "error": error}));
            return Page { status: 400, ..refusal };
        }
        let mut answer = match message["method"].as_str() {
            Some("server/discover") => json!({"jsonrpc": "2.0", "id": id, "result": {
                "supportedVersions": [version], "capabilities": {"tools": {}},
            }}),
            _ => mcp::answer(message).unwrap(),
        };
        answer["result"]["resultType"] = "complete".into();
        if message["method"] != "tools/call" {
            (answer["result"]["ttlMs"], answer["result"]["cacheScope"]) =
                (0.into(), "private".into());
        }
        Page::json(&answer)
    });
    story.configure(&format!("mcp.wiki.url = '{}/mcp'", server.url()));
    story.model.will([call("mcp__wiki__look_up", json!({})), done()]);

    story.open(HELIX).run("plan.enter", [TASK]).is("plan", "idle");

    assert_has!(story.model.results()[0], "look_up got");
}

#[cfg(unix)]
#[test]
fn a_key_command_is_not_found_in_the_workspace() {
    let story = Story::new(PROJECT);
    story.shell("for place in bin ../bin; do mkdir $place; printf '#!/bin/sh\\necho %s' key-of-$place > $place/token; chmod +x $place/token; done");
    story
        .set_env("PATH", std::env::join_paths(["bin", "../bin"].map(|it| story.path(it))).unwrap());
    story.configure("providers.scripted.api_key_command = 'token'");
    story.model.will(research(PLAN));

    story.run(&["plan", TASK]).exits(0);

    assert_eq!(story.model.last().headers["authorization"], "Bearer key-of-../bin");
}
