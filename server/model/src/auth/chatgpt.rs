//! The user's ChatGPT sign-in: its tokens on disk, and their renewal.
//!
//! A refresh token works once, and a second use ends the sign-in. So every change to the file is
//! made under a lock that all windows share, after reading it again.
#![expect(clippy::disallowed_methods, reason = "keeps the tokens in the state folder")]

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use config::{Config, Provider};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Url};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::endpoint::{self, cause, read_start};
use crate::environment::Environment;
use crate::wire::text;
use crate::{Error, ErrorKind};

pub(crate) const PROVIDER: &str = "chatgpt";
const PATIENCE: Duration = Duration::from_secs(30);
const MAX_ANSWER: usize = 256 * 1024;
/// A token is renewed this many seconds before it expires.
const MARGIN: i64 = 120;

/// The place where a sign-in is kept.
#[derive(Clone)]
pub struct Account {
    file: PathBuf,
    /// For the proxy and the certificates.
    settings: Provider,
    config_file: PathBuf,
}

/// The file. The addresses stand beside the tokens, so that no setting can send those elsewhere.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub issuer: String,
    pub resource: String,
    /// Tells this machine from the user's others.
    pub host_id: String,
    /// Issued at the first sign-in.
    pub client_id: Option<String>,
    pub tokens: Option<Tokens>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Tokens {
    access: String,
    refresh: String,
    /// In Unix time.
    expires: i64,
}

impl Tokens {
    pub fn of(answer: &Value) -> Option<Self> {
        let lifetime = answer["expires_in"].as_i64().unwrap_or(3600);
        Some(Self {
            access: answer["access_token"].as_str()?.into(),
            refresh: answer["refresh_token"].as_str()?.into(),
            expires: now().saturating_add(lifetime),
        })
    }
}

pub(super) fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

pub(super) fn signed_out(why: &str) -> Error {
    Error::new(ErrorKind::SignedOut, format!("{why}. Sign in with `plan-ls login`."))
}

impl Account {
    pub(crate) fn new(config: &Config, environment: &Environment) -> Option<Self> {
        Some(Self {
            file: environment.state_dir()?.join("chatgpt").join("credentials.json"),
            settings: config.providers.get(PROVIDER).cloned().unwrap_or_default(),
            config_file: config.file.clone(),
        })
    }

    /// The address that the tokens are for, if there are any.
    pub(crate) fn resource(&self) -> Option<String> {
        self.read().filter(|record| record.tokens.is_some()).map(|record| record.resource)
    }

    /// A token for `resource` that is neither about to expire nor the `refused` one.
    pub(crate) async fn token(
        &self,
        resource: &Url,
        refused: Option<&str>,
    ) -> Result<String, Error> {
        let (resource, refused) = (resource.clone(), refused.map(String::from));
        let usable = move |account: &Self| {
            let record =
                account.read().filter(|it| Url::parse(&it.resource).as_ref() == Ok(&resource));
            let record = record.unwrap_or_default();
            let tokens = record.tokens.clone();
            let tokens = tokens.ok_or_else(|| signed_out("You are not signed in to ChatGPT"))?;
            let is_good =
                tokens.expires - MARGIN > now() && refused.as_ref() != Some(&tokens.access);
            Ok::<_, Error>((record, tokens, is_good))
        };
        if let (_, tokens, true) = usable(self)? {
            return Ok(tokens.access);
        }
        // In a task of its own, since a turn that is cancelled must not lose the new tokens.
        let account = self.clone();
        let renewal = tokio::spawn(async move {
            let _lock = account.lock().await?;
            match usable(&account)? {
                (_, tokens, true) => Ok(tokens.access),
                (record, tokens, false) => account.refresh(record, &tokens.refresh).await,
            }
        });
        renewal.await.map_err(|error| self.unwritable(error.into()))?
    }

    async fn refresh(&self, record: Record, token: &str) -> Result<String, Error> {
        let fields = [
            ("grant_type", "refresh_token"),
            ("refresh_token", token),
            ("resource", &record.resource),
        ];
        let answer = match self.post(&record, "token", &fields).await {
            Err(error) if *error.kind() == ErrorKind::SignedOut => {
                self.write(&Record { tokens: None, ..record })?;
                return Err(error);
            }
            answer => answer?,
        };
        let tokens = Tokens::of(&answer).ok_or_else(|| signed_out("ChatGPT sent no new token"))?;
        self.write(&Record { tokens: Some(tokens.clone()), ..record })?;
        Ok(tokens.access)
    }

    /// Forgets the tokens and has OpenAI revoke them. False if there were none.
    pub async fn sign_out(&self) -> Result<bool, Error> {
        let _lock = self.lock().await?;
        let mut record = self.read().unwrap_or_default();
        let Some(tokens) = record.tokens.take() else { return Ok(false) };
        self.write(&record)?;
        let fields = [("token", &*tokens.refresh), ("token_type_hint", "refresh_token")];
        self.post(&record, "revoke", &fields).await.map(|_| true).map_err(|_| {
            let message = "The tokens are deleted, but OpenAI did not confirm that they are \
                           revoked. Disconnect plan-ls in ChatGPT's settings.";
            Error::new(ErrorKind::Unreachable, message)
        })
    }

    pub(super) fn client(&self, url: &Url) -> Result<Client, Error> {
        let place = format!("[providers.{PROVIDER}] in {}", self.config_file.display());
        endpoint::client(url, &self.settings, &place)
    }

    /// Sends a form to one of the issuer's OAuth endpoints.
    pub(super) async fn post(
        &self,
        record: &Record,
        name: &str,
        fields: &[(&str, &str)],
    ) -> Result<Value, Error> {
        let url = record.url(&format!("api/accounts/oauth/{name}"))?;
        let form = url::form_urlencoded::Serializer::new(String::new())
            .append_pair("client_id", record.client_id.as_deref().unwrap_or_default())
            .extend_pairs(fields)
            .finish();
        let request = self.client(&url)?.post(url).body(form);
        send(request.header(CONTENT_TYPE, "application/x-www-form-urlencoded")).await
    }

    pub(super) fn read(&self) -> Option<Record> {
        serde_json::from_slice(&fs::read(&self.file).ok()?).ok()
    }

    /// The caller holds the lock.
    pub(super) fn write(&self, record: &Record) -> Result<(), Error> {
        let write = || {
            // Only its owner can read a temporary file.
            let mut file = tempfile::NamedTempFile::new_in(self.folder())?;
            file.write_all(&serde_json::to_vec(record)?)?;
            file.as_file().sync_data()?;
            file.persist(&self.file).map(drop).map_err(io::Error::from)
        };
        write().map_err(|error| self.unwritable(error))
    }

    pub(super) async fn lock(&self) -> Result<File, Error> {
        let path = self.folder().join("lock");
        let locking = tokio::task::spawn_blocking(move || {
            let file = os::lock_file(&path)?;
            file.lock().map(|()| file)
        });
        locking.await.map_err(io::Error::from).flatten().map_err(|error| self.unwritable(error))
    }

    fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    fn unwritable(&self, error: io::Error) -> Error {
        let folder = self.folder().display();
        Error::settings(format!(
            "Cannot keep the sign-in in {folder}: {error}. Set PLAN_LS_STATE_DIR to a folder of yours."
        ))
    }
}

impl Record {
    pub fn url(&self, path: &str) -> Result<Url, Error> {
        Url::parse(&format!("{}/{path}", self.issuer))
            .map_err(|_| Error::settings("PLAN_LS_CHATGPT_URL is not an address. Unset it."))
    }
}

/// Only the issuer's own verdict ends a sign-in. An outage or a proxy's page does not.
pub(super) async fn send(request: reqwest::RequestBuilder) -> Result<Value, Error> {
    let unreachable = |why: String| {
        let message = format!("Could not reach ChatGPT's sign-in: {why}. Try again in a moment.");
        Error::new(ErrorKind::Unreachable, message)
    };
    let response =
        request.timeout(PATIENCE).send().await.map_err(|error| unreachable(cause(error)))?;
    let status = response.status();
    let answer: Value =
        serde_json::from_slice(&read_start(response, MAX_ANSWER).await).unwrap_or_default();
    let code = answer["error"].as_str().unwrap_or_else(|| text(&answer["error"]["code"]));
    match status.as_u16() {
        200..300 => Ok(answer),
        400 | 401 if !code.is_empty() => {
            Err(signed_out(&format!("ChatGPT refused the sign-in ({})", word(code))))
        }
        _ => Err(unreachable(format!("HTTP {status}"))),
    }
}

/// An OAuth error code, safe to show.
pub(super) fn word(code: &str) -> String {
    code.chars().filter(|&c| c.is_ascii_lowercase() || c == '_').take(40).collect()
}
