//! The connection to one provider: its HTTP client, its credentials, and keeping them out of text.

use std::cmp::Reverse;
use std::time::Duration;

use config::{Api, Config, Provider};
use parking_lot::Mutex;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Certificate, Client, Proxy, RequestBuilder, Response, Url, redirect};

use crate::Error;
use crate::auth::{KeySource, read_variable};
use crate::environment::Environment;
use crate::provider::{self, Flavor, KeyHeader, Server};

const CONNECT_TIME: Duration = Duration::from_secs(10);
/// Anything shorter is no credential, and hiding it would garble ordinary words.
const MIN_SECRET: usize = 4;

pub(crate) struct Endpoint {
    pub server: Server,
    client: Client,
    key_source: KeySource,
    /// Held while a key is fetched, so that requests that fail together renew it once.
    renewing: tokio::sync::Mutex<()>,
    given_headers: Vec<(String, String)>,
    credentials: Mutex<Credentials>,
}

#[derive(Default)]
struct Credentials {
    key: Option<String>,
    headers: HeaderMap,
    /// Longest first, as one may contain another. Earlier keys stay.
    secrets: Vec<String>,
}

impl Endpoint {
    pub async fn connect(
        server: Server,
        config: &Config,
        environment: &Environment,
    ) -> Result<Self, Error> {
        let key_source = KeySource::of(&server, config, environment)?;
        let mut given_headers = Vec::new();
        for (name, value) in &server.settings.headers {
            given_headers.push((name.clone(), value.expose().into()));
        }
        for (name, variable) in &server.settings.headers_env {
            given_headers.push((
                name.clone(),
                read_variable(variable, "headers_env", &server, environment)?,
            ));
        }
        let client = client(&server.base_url, &server.settings, &server.table())?;
        let (renewing, credentials) = Default::default();
        let endpoint = Self { server, client, key_source, renewing, given_headers, credentials };
        endpoint.renew(None).await?;
        Ok(endpoint)
    }

    pub fn get(&self, url: Url) -> RequestBuilder {
        self.client.get(url).headers(self.credentials.lock().headers.clone())
    }

    pub fn post(&self, url: Url, json: String) -> RequestBuilder {
        let request = self.client.post(url).header(CONTENT_TYPE, "application/json");
        request.headers(self.credentials.lock().headers.clone()).body(json)
    }

    /// The key for the next requests. Another window may have renewed or ended a sign-in.
    pub async fn key(&self) -> Result<Option<String>, Error> {
        match self.key_source {
            KeySource::ChatGpt(_) => self.use_key(self.key_source.fetch(&self.server, None).await?),
            _ => Ok(self.credentials.lock().key.clone()),
        }
    }

    pub fn can_renew(&self) -> bool {
        !matches!(self.key_source, KeySource::Fixed(_))
    }

    /// Replaces the key, unless it is no longer the `refused` one.
    pub async fn renew(&self, refused: Option<&str>) -> Result<Option<String>, Error> {
        let _renewing = self.renewing.lock().await;
        let current = self.credentials.lock().key.clone();
        if current.as_deref() != refused {
            return Ok(current);
        }
        self.use_key(self.key_source.fetch(&self.server, refused).await?)
    }

    fn use_key(&self, key: Option<String>) -> Result<Option<String>, Error> {
        let key_header = key.clone().map(|key| match self.server.key_header {
            KeyHeader::Bearer => ("authorization", format!("Bearer {key}")),
            KeyHeader::Named(name) => (name, key),
        });
        let given = self.given_headers.iter().map(|(name, value)| (name.as_str(), value.clone()));
        let headers: Vec<_> = key_header.into_iter().chain(given).collect();
        let mut credentials = self.credentials.lock();
        credentials.headers = header_map(&self.server, &headers)?;
        credentials.key.clone_from(&key);
        credentials.secrets.extend(secrets(&self.server, &headers));
        credentials.secrets.sort_by_key(|secret| (Reverse(secret.len()), secret.clone()));
        credentials.secrets.dedup();
        Ok(key)
    }

    /// A local server says nothing while it loads a model and reads a long prompt.
    pub fn silence_limit(&self) -> Duration {
        let default = if self.server.is_local() { 1800 } else { 600 };
        Duration::from_secs(self.server.settings.silence_seconds.map_or(default, u32::from).into())
    }

    /// A server's words without the credentials that some servers echo.
    pub fn redact(&self, words: &str) -> String {
        let hide = |words: String, secret: &String| words.replace(secret, "[hidden]");
        self.credentials.lock().secrets.iter().fold(words.to_owned(), hide)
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
    if server.api == Api::Messages && server.flavor != Flavor::Vertex {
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
    secrets
}

/// A client for `url`. `table` says where the user wrote the `settings`.
pub(crate) fn client(url: &Url, settings: &Provider, table: &str) -> Result<Client, Error> {
    let unusable =
        |key, why: String| Error::settings(format!("Check `{key}` under {table}: {why}."));
    let proxy = settings.proxy.as_ref().map(|url| url.expose());
    let uses_tls = url.scheme() == "https" || proxy.is_some_and(|url| url.starts_with("https:"));
    let mut builder = Client::builder()
        .user_agent(concat!("plan-ls/", env!("CARGO_PKG_VERSION")))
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
    } else if provider::is_loopback(url) {
        builder = builder.no_proxy();
    }
    if let Some(file) = &settings.ca_file {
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
