//! The connection to one provider: its HTTP client, its credentials, and keeping them out of text.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use config::{Api, Config};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Certificate, Client, Proxy, RequestBuilder, Response, Url, redirect};

use crate::catalog::Server;
use crate::environment::Environment;
use crate::{Error, key};

const CONNECT_TIME: Duration = Duration::from_secs(10);
const MAX_QUOTE: usize = 500;
/// Anything shorter is no credential, and hiding it would garble ordinary words.
const MIN_SECRET: usize = 4;

pub(crate) struct Endpoint {
    pub server: Server,
    client: Client,
    /// Longest first, as one may contain another.
    secrets: Vec<String>,
    key_refused: AtomicBool,
}

impl Endpoint {
    pub async fn connect(
        server: Server,
        config: &Config,
        environment: &Environment,
    ) -> Result<Self, Error> {
        let mut headers = Vec::new();
        match key::fetch(&server, config, environment).await? {
            Some(key) if server.api == Api::Messages => headers.push(("x-api-key", key)),
            Some(key) => headers.push(("authorization", format!("Bearer {key}"))),
            None => {}
        }
        for (name, value) in &server.settings.headers {
            headers.push((name, value.expose().into()));
        }
        for (name, variable) in &server.settings.headers_env {
            headers.push((name, key::read(variable, "headers_env", &server, environment)?));
        }
        let client = client(&server, header_map(&server, &headers)?)?;
        let secrets = secrets(&server, &headers);
        Ok(Self { server, client, secrets, key_refused: AtomicBool::new(false) })
    }

    pub fn get(&self, url: Url) -> RequestBuilder {
        self.client.get(url)
    }

    pub fn post(&self, url: Url, json: String) -> RequestBuilder {
        self.client.post(url).header(CONTENT_TYPE, "application/json").body(json)
    }

    /// A local server says nothing while it loads a model and reads a long prompt.
    pub fn silence_limit(&self) -> Duration {
        let default = if self.server.is_local() { 1800 } else { 600 };
        Duration::from_secs(self.server.settings.silence_seconds.map_or(default, u32::from).into())
    }

    /// Has the key fetched again for the next turn: a command's key may have expired.
    pub fn forget_key(&self) {
        self.key_refused.store(true, Ordering::Relaxed);
    }

    pub fn has_good_key(&self) -> bool {
        !self.key_refused.load(Ordering::Relaxed)
    }

    /// A server's words as one short line, without the credentials that some servers echo.
    pub fn quote(&self, words: &str) -> String {
        let hide = |words: String, secret: &String| words.replace(secret, "[hidden]");
        let words = self.secrets.iter().fold(words.to_owned(), hide);
        let line = words.trim().trim_end_matches('.').chars().take(MAX_QUOTE);
        line.map(|c| if c.is_control() { ' ' } else { c }).collect()
    }
}

/// The first `limit` bytes of a body, or as many as arrive.
pub(crate) async fn read_start(mut response: Response, limit: usize) -> Vec<u8> {
    let mut body = Vec::new();
    while body.len() < limit
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    body.truncate(limit);
    body
}

/// The innermost reason for a failure. The outer ones say little, and quote the URL.
pub(crate) fn cause(error: reqwest::Error) -> String {
    let mut cause: &dyn std::error::Error = &error.without_url();
    while let Some(inner) = cause.source() {
        cause = inner;
    }
    cause.to_string()
}

fn header_map(server: &Server, headers: &[(&str, String)]) -> Result<HeaderMap, Error> {
    let mut map = HeaderMap::new();
    if server.api == Api::Messages {
        map.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    for (name, value) in headers {
        let (Ok(name), Ok(mut value)) = (HeaderName::try_from(*name), HeaderValue::try_from(value))
        else {
            return Err(Error::settings(format!(
                "The key or a header has a character that HTTP does not allow. Check the key, \
                 and {}.",
                server.setting("headers")
            )));
        };
        value.set_sensitive(true);
        map.insert(name, value);
    }
    Ok(map)
}

fn secrets(server: &Server, headers: &[(&str, String)]) -> Vec<String> {
    // The last word, so that a key is also hidden where it is echoed without its "Bearer".
    let values = headers.iter().filter_map(|(_, value)| value.split_whitespace().next_back());
    let mut secrets: Vec<String> = values.map(String::from).collect();
    let proxy = server.settings.proxy.as_ref().and_then(|url| Url::parse(url.expose()).ok());
    for url in proxy.iter().chain([&server.base_url]) {
        secrets.extend(url.password().map(String::from));
        secrets.extend(url.query_pairs().map(|(_, value)| value.into_owned()));
    }
    secrets.retain(|secret| secret.len() >= MIN_SECRET);
    secrets.sort_by_key(|secret| Reverse(secret.len()));
    secrets
}

fn client(server: &Server, headers: HeaderMap) -> Result<Client, Error> {
    let unusable =
        |key, why: String| Error::settings(format!("Check {}: {why}.", server.setting(key)));
    let proxy = server.settings.proxy.as_ref().map(|url| url.expose());
    let uses_tls =
        server.base_url.scheme() == "https" || proxy.is_some_and(|url| url.starts_with("https:"));
    let mut builder = Client::builder()
        .user_agent(concat!("plan-ls/", env!("CARGO_PKG_VERSION")))
        .default_headers(headers)
        .redirect(redirect::Policy::custom(follow_within_origin))
        .referer(false)
        .connect_timeout(CONNECT_TIME)
        .tcp_nodelay(true);
    if !uses_tls {
        // Reading the system's certificates takes longer than all the rest of start-up.
        builder = builder.tls_certs_only([]);
    }
    if let Some(url) = proxy {
        let proxy = Proxy::all(url).map_err(|_| unusable("proxy", "it is not a URL".into()))?;
        builder = builder.proxy(proxy);
    } else if server.is_loopback() {
        builder = builder.no_proxy();
    }
    if let Some(file) = &server.settings.ca_file {
        let pem = std::fs::read(file).map_err(|error| unusable("ca_file", error.to_string()))?;
        let bundle = Certificate::from_pem_bundle(&pem).ok().filter(|bundle| !bundle.is_empty());
        let bundle =
            bundle.ok_or_else(|| unusable("ca_file", "it has no PEM certificate".into()))?;
        builder = builder.tls_certs_merge(bundle);
    }
    builder.build().map_err(|error| unusable("ca_file", cause(error)))
}

/// Another origin would get the user's code and headers. Only 307 and 308 keep a request's body.
fn follow_within_origin(attempt: redirect::Attempt<'_>) -> redirect::Action {
    let earlier = attempt.previous();
    let stays = earlier.iter().all(|url| url.origin() == attempt.url().origin());
    if stays && earlier.len() <= 5 && matches!(attempt.status().as_u16(), 307 | 308) {
        attempt.follow()
    } else {
        attempt.stop()
    }
}
