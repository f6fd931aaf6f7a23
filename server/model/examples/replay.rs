//! Plays recorded streams through the wires, whole and in small pieces, and prints what was read.
//!
//!     cargo run -p plan-ls-model --example replay -- FOLDER
//!
//! Each file under FOLDER is one response body. Its path must name its wire.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/wires/server.rs"]
mod server;

use std::error::Error;
use std::path::{Path, PathBuf};

use config::{Api, Role, Sources};
use plan_ls_model::{Event, Models};
use serde_json::{Value, json};
use server::{Answer, Server};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("give a folder of streams")?);
    let files = files_in(&folder)?;
    for file in &files {
        let name = file.strip_prefix(&folder)?.to_string_lossy();
        let wires = [Api::Chat, Api::Responses, Api::Messages, Api::Ollama].into_iter();
        let named = wires.filter_map(|api| Some((name.find(&api.to_string())?, api)));
        // In "ollama_chat", Ollama is the server and not the wire.
        let first = named.min_by_key(|&(at, api)| (api == Api::Ollama, at));
        let (_, api) = first.ok_or_else(|| format!("{name} names no wire"))?;
        let answer = Answer::new(200, std::fs::read_to_string(file)?);
        let whole = read(api, answer.clone()).await?;
        for size in [1, 2, 3, 7, 61, 509] {
            if read(api, answer.clone().in_pieces(size)).await? != whole {
                return Err(format!("{name} reads differently in pieces of {size} bytes").into());
            }
        }
        println!("{}", json!({"file": name, "read": whole}));
    }
    eprintln!("{} streams read the same however they were split", files.len());
    Ok(())
}

fn files_in(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    if path.is_file() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    for entry in path.read_dir()? {
        files.extend(files_in(&entry?.path())?);
    }
    files.sort();
    Ok(files)
}

async fn read(api: Api, answer: Answer) -> Result<Value, Box<dyn Error>> {
    let server = Server::start(vec![answer; 5]).await;
    let file = format!(
        "plan.model = 'p/m'\nproviders.p = {{ api = '{api}', base_url = '{}' }}",
        server.url
    );
    let config = config::parse(&file, Path::new("config.toml"), &Sources::default())?;
    let model = Models::with_environment([]).open(&config, Role::Plan).await?;
    let mut shown = String::new();
    let mut on = |event: Event<'_>| match event {
        Event::Text(text) => shown.push_str(text),
        Event::Retry { .. } => shown.clear(),
        _ => {}
    };
    Ok(match model.reply(&mut model.converse("", vec![]), None, &mut on).await {
        Ok(reply) if reply.text != shown => return Err("the streamed text differs".into()),
        Ok(reply) => {
            let calls: Vec<_> =
                reply.calls.iter().map(|call| [&call.name, &call.arguments]).collect();
            json!({"text": reply.text, "calls": calls, "cut_off": reply.cut_off, "usage": reply.usage})
        }
        Err(error) => json!({"error": error.to_string().replace(&server.url, "the server")}),
    })
}
