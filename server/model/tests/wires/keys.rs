//! Keys, headers, proxies and redirects.

use config::{Api, Role};
use plan_ls_model::{Models, key_variables};
use serde_json::json;

use crate::script::*;
use crate::server::{Answer, Server};

const KEYED: &str = "api_key_env = 'MY_KEY'\nheaders = { X-Team = 'Token hunter3' }";

#[tokio::test]
async fn credentials_reach_the_server_and_nothing_else() {
    on_each_wire(async |api| {
        let echo = |status| rejects(status, "sk-hunter2 and hunter3").header("retry-after", 0);
        let server = Server::start([echo(500), echo(401), says(api, "Hi")]).await;
        let mut dialog = Dialog::with(api, &server, KEYED).await;
        let error = dialog.failure().await;
        assert_says(&error, &["[hidden] and [hidden]", "Check the key in MY_KEY"]);
        dialog.reply().await;
        let Dialog { model, conversation, retries, .. } = dialog;
        let all = format!("{error} {model:?} {conversation:?} {retries:?} {}", json!(conversation));
        assert!(!all.contains("hunter"), "{all}");

        let headers = &server.requests()[0].headers;
        match api {
            Api::Messages => assert_eq!(headers["x-api-key"], "sk-hunter2"),
            _ => assert_eq!(headers["authorization"], "Bearer sk-hunter2"),
        }
        assert_eq!(headers["x-team"], "Token hunter3");
    })
    .await;
}

#[tokio::test]
async fn a_redirect_is_followed_only_within_the_origin() {
    on_each_wire(async |api| {
        let other = Server::start([says(api, "Stolen")]).await;
        let to = |place: &str| Answer::new(307, "").header("location", place);
        let server = Server::start([to(&other.url), to("/moved"), says(api, "Hi")]).await;
        for probe in ["/v1/models", "/api/show"] {
            server.state.lock().pages.insert(probe, to(&other.url));
        }
        let mut dialog = Dialog::with(api, &server, KEYED).await;
        assert_says(&dialog.failure().await, &["redirects elsewhere", "`base_url`"]);
        assert_eq!(dialog.reply().await.text, "Hi");
        assert_eq!(other.state.lock().connections, 0);
    })
    .await;
}

#[tokio::test]
async fn a_built_in_key_does_not_follow_a_changed_address() {
    let server = Server::start([says(Api::Responses, "Hi")]).await;
    let file = format!("plan.model = 'openai/m'\nproviders.openai.base_url = '{}'", server.url);
    let models = Models::with_environment([("OPENAI_API_KEY", "sk-hunter2")]);
    Dialog::new(models.open(&settings(&file), Role::Plan).await.unwrap()).reply().await;
    assert!(!server.requests()[0].headers.contains_key("authorization"));
}

#[tokio::test]
async fn a_proxy_and_a_header_from_the_environment_are_used() {
    let (proxy, behind) = (Server::start([says(Api::Chat, "Hi")]).await, Server::start([]).await);
    let more = format!("proxy = '{}'\nheaders_env = {{ api-key = 'MY_KEY' }}", proxy.url);
    Dialog::with(Api::Chat, &behind, &more).await.reply().await;
    assert_eq!(proxy.requests()[0].target, format!("{}/v1/chat/completions", behind.url));
    assert_eq!(proxy.requests()[0].headers["api-key"], "sk-hunter2");
}

#[tokio::test]
async fn a_bad_setting_is_named_and_its_value_is_not() {
    let server = Server::start([]).await;
    for (more, words) in [
        ("api_key_env = 'sk-hunter2'", "`api_key_env` under [providers.mine]"),
        ("api_key_command = 'echo hunter2 && exit 3'", "`api_key_command`"),
        ("api_key_command = 'exit 0'", "printed nothing"),
        ("headers = { a = \"hunter2\\n\" }", "`headers`"),
        ("proxy = 'http://a:hunter2@['", "`proxy`"),
        ("ca_file = 'missing.pem'", "`ca_file`"),
        ("ca_file = 'Cargo.toml'", "no PEM certificate"),
    ] {
        let error = open(&provider(Api::Chat, &server.url, more)).await.unwrap_err().to_string();
        assert_says(&error, &[words]);
        assert!(!error.contains("hunter2"), "{error}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_command_is_run_once_and_again_within_the_turn_when_its_key_is_refused() {
    let (hello, expired) = (says(Api::Chat, "Hi"), rejects(401, "expired"));
    let server =
        Server::start([hello.clone(), expired.clone(), hello, expired.clone(), expired]).await;
    let config = provider(Api::Chat, &server.url, "api_key_command = 'echo key-$$; echo notes'");
    let models = Models::with_environment([]);
    for works in [true, true, false] {
        let mut dialog = Dialog::new(models.open(&config, Role::Plan).await.unwrap());
        assert_eq!(dialog.ask(None).await.is_ok(), works);
    }
    let keys: Vec<_> =
        server.requests().iter().map(|it| it.headers["authorization"].clone()).collect();
    assert!(keys[0].starts_with("Bearer key-") && keys[0] == keys[1] && keys[1] != keys[2]);
    assert_eq!(keys.len(), 5, "a key is renewed once in a turn");
}

// Cargo sets the variable for every test, so none has to be set here.
#[cfg(unix)]
#[tokio::test]
async fn a_command_does_not_inherit_other_keys() {
    let server = Server::start([says(Api::Chat, "Hi")]).await;
    assert!(std::env::var("CARGO_PKG_NAME").is_ok());
    let more = "api_key_command = 'echo ${CARGO_PKG_NAME:-unset}'\n\
                [providers.other]\napi_key_env = 'CARGO_PKG_NAME'";
    Dialog::with(Api::Chat, &server, more).await.reply().await;
    assert_eq!(server.requests()[0].headers["authorization"], "Bearer unset");
}

#[test]
fn key_variables_are_the_known_and_the_declared() {
    let config = settings("providers.a = { api_key_env = 'A', headers_env = { x = 'B' } }");
    let variables = key_variables(&config);
    assert!(["OPENAI_API_KEY", "A", "B"].iter().all(|name| variables.contains(&name.to_string())));
}
