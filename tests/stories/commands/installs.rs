//! Adding a dependency, from a registry on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use super::*;
use serde_json::json;

/// Serves the files of `../registry`, and gives its address.
fn registry(story: &Story) -> String {
    let (listener, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), story.path("../registry"));
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or("/");
            let file = std::fs::read(folder.join(&path[1..]));
            let (status, body) = file.map_or((404, Vec::new()), |body| (200, body));
            let length = body.len();
            let head = format!(
                "HTTP/1.1 {status} -\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n"
            );
            let _ = stream.write_all(&[head.as_bytes(), &body].concat());
        }
    });
    url
}

/// Builds a plan whose one step runs `command` with the network, up to the question.
fn asked<'a>(story: &'a Story, files: &str, command: &str, check: &str) -> (Editor<'a>, Status) {
    story.configure(&format!("build.allow_commands = ['{check}']"));
    let plan = format!(
        "# Add it\n\n## Steps\n\n1. {files}: add it.\n\n## Verification\n\n```verify\n{check}\n```\n"
    );
    let editor = planned_as(story, VS_CODE, &plan);
    story.model.will([run(command).with("network", true), done()]);
    let status = editor.run("plan.exit", ()).is("execute", "asking");
    (editor, status)
}

#[test]
#[ignore = "needs bwrap and npm"]
fn npm_stages_the_lock_file_and_the_install_serves_only_this_draft() {
    let story = project("");
    let url = registry(&story);
    story.add(
        "//- package.json\n{}\n//- use.js\nconsole.log(require('tiny'))\n//- node_modules/.keep\n",
    );
    story.write("../package/package.json", r#"{"name": "tiny", "version": "1.0.0"}"#);
    story.write("../package/index.js", "module.exports = 'from the registry'");
    let version =
        json!({"name": "tiny", "version": "1.0.0", "dist": {"tarball": format!("{url}/tiny.tgz")}});
    let listing =
        json!({"name": "tiny", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}});
    story.write("../registry/tiny", listing.to_string());
    story.shell("cd ..; tar czf registry/tiny.tgz package");
    story.write(
        "../home/.npmrc",
        format!("registry={url}\n//{}/:_authToken=swordfish\n", &url[7..]),
    );

    let files = "`package.json`, `package-lock.json`";
    let (editor, status) = asked(&story, files, "npm install tiny --no-audit", "node use.js");
    assert_has!(status.consent["question"].as_str().unwrap(), "network");
    assert_eq!(editor.run("plan.accept", ()).is("execute", "idle").verdicts(), ["passed"]);
    assert_has!(editor.text("package-lock.json"), "node_modules/tiny");
    assert_has!(editor.text("package.json"), "^1.0.0");
    assert!(!story.exists("node_modules/tiny"));
    editor.wait_for_message("run `npm install`");

    story.configure("plan.allow_commands = ['node']");
    assert_has!(told(&story, &editor, &["node use.js"]).pop().unwrap(), "Cannot find module");
}

#[test]
#[ignore = "needs bwrap and cargo"]
fn cargo_add_also_downloads_what_the_checks_need() {
    let story = project("");
    let url = registry(&story);
    let manifest =
        |name| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n");
    story.write("Cargo.toml", manifest("app") + "[workspace]\n");
    story.write("src/main.rs", "fn main() { tiny::f() }\n");
    story.write("../tiny-1.0.0/Cargo.toml", manifest("tiny"));
    story.write("../tiny-1.0.0/src/lib.rs", "pub fn f() {}\n");
    story.write(
        "../registry/config.json",
        json!({"dl": format!("{url}/{{crate}}.crate")}).to_string(),
    );
    story.shell(r#"cd ../registry; tar czf tiny.crate -C .. tiny-1.0.0; mkdir -p ti/ny
        printf '{"name":"tiny","vers":"1.0.0","deps":[],"features":{},"cksum":"%s"}' $(sha256sum < tiny.crate | cut -c-64) > ti/ny/tiny"#);
    story.write("../home/.cargo/config.toml", format!("registries.own.index = 'sparse+{url}/'"));
    let rustup = std::env::home_dir().unwrap().join(".rustup");
    story.set_env("RUSTUP_HOME", std::env::var_os("RUSTUP_HOME").unwrap_or(rustup.into()));

    let add = "cargo add tiny --registry own";
    let (editor, status) = asked(&story, "`Cargo.toml`, `Cargo.lock`", add, "cargo check");
    assert_eq!(status.consent["details"], json!([format!("{add} && cargo fetch")]));
    assert_eq!(editor.run("plan.accept", ()).is("execute", "idle").verdicts(), ["passed"]);
    assert_has!(editor.text("Cargo.lock"), "name = \"tiny\"");
    assert!(!story.exists("../home/.cargo/registry"));
}

#[test]
#[ignore = "needs bwrap"]
fn the_network_is_for_one_command_that_sees_no_secret() {
    let story = project("");
    let port = registry(&story).rsplit(':').next().unwrap().to_owned();
    let connect = format!("exec 3<>/dev/tcp/127.0.0.1/{port} && echo connected | tee made.txt");
    story.write("check.sh", format!("(cat .env ~/.npmrc; env) | rev; {connect}"));
    story.add("//- .env\nA=swordfish\n//- ../home/.npmrc\n_authToken=swordfish\n");
    story.set_env("HTTPS_PROXY", "http://me:swordfish@127.0.0.1:1");
    let (editor, _) = asked(&story, "`made.txt`", "bash check.sh", "bash check.sh");
    editor.run("plan.allowFile", [".env"]);
    story.model.otherwise(|_| done());
    assert_eq!(editor.run("plan.accept", ()).is("execute", "review").verdicts(), ["failed"]);
    let said = story.model.results().pop().unwrap();
    assert_has!(said, "connected");
    assert_lacks!(said, "hsifdrows");
}
