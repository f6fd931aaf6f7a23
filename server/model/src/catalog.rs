//! The built-in providers, and how the user's settings combine with them.

use std::net::IpAddr;
use std::path::PathBuf;

use config::{Api, Config, Provider, Variable};
use reqwest::Url;

use crate::Error;
use crate::environment::Environment;

pub(crate) struct BuiltIn {
    pub name: &'static str,
    api: Api,
    base_url: &'static str,
    /// What the provider's own tools read to use another address.
    url_variable: Option<&'static str>,
    key_variables: &'static [&'static str],
    /// `None` for a local server, which is asked what it has.
    pub default_model: Option<&'static str>,
}

const fn local(name: &'static str, api: Api, base_url: &'static str) -> BuiltIn {
    BuiltIn { name, api, base_url, url_variable: None, key_variables: &[], default_model: None }
}

/// In the order in which discovery tries them.
pub(crate) const BUILT_IN: [BuiltIn; 8] = [
    BuiltIn {
        name: "anthropic",
        api: Api::Messages,
        base_url: "https://api.anthropic.com",
        url_variable: Some("ANTHROPIC_BASE_URL"),
        key_variables: &["ANTHROPIC_API_KEY"],
        default_model: Some("claude-opus-5-6"),
    },
    BuiltIn {
        name: "openai",
        api: Api::Responses,
        base_url: "https://api.openai.com/v1",
        url_variable: Some("OPENAI_BASE_URL"),
        key_variables: &["OPENAI_API_KEY"],
        default_model: Some("gpt-6.2-sol"),
    },
    BuiltIn {
        name: "gemini",
        api: Api::Chat,
        base_url: "https://generativelanguage.googleapis.com/v1beta/openai",
        url_variable: None,
        key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        default_model: Some("gemini-3.8-flash"),
    },
    BuiltIn {
        name: "openrouter",
        api: Api::Chat,
        base_url: "https://openrouter.ai/api/v1",
        url_variable: None,
        key_variables: &["OPENROUTER_API_KEY"],
        default_model: Some("openai/gpt-6.2-sol"),
    },
    BuiltIn {
        name: "deepseek",
        api: Api::Chat,
        base_url: "https://api.deepseek.com",
        url_variable: None,
        key_variables: &["DEEPSEEK_API_KEY"],
        default_model: Some("deepseek-v4-flash"),
    },
    BuiltIn {
        url_variable: Some("OLLAMA_HOST"),
        ..local("ollama", Api::Ollama, "http://127.0.0.1:11434")
    },
    local("llamacpp", Api::Chat, "http://127.0.0.1:8080/v1"),
    local("lmstudio", Api::Chat, "http://127.0.0.1:1234/v1"),
];

pub(crate) fn built_in(name: &str) -> Option<&'static BuiltIn> {
    BUILT_IN.iter().find(|provider| provider.name == name)
}

/// The environment variables that may hold a credential. No child process is to inherit them.
pub fn key_variables(config: &Config) -> Vec<String> {
    let declared = config.providers.values().flat_map(|provider| {
        provider.api_key_env.iter().chain(provider.headers_env.values()).map(Variable::name)
    });
    let known = BUILT_IN.iter().flat_map(|provider| provider.key_variables).copied();
    known.chain(declared).map(String::from).collect()
}

/// A provider with nothing left open. Not `Debug`, as its address may hold a password.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Server {
    pub name: String,
    pub api: Api,
    pub base_url: Url,
    pub settings: Provider,
    /// The user's file.
    pub file: PathBuf,
}

impl Server {
    pub fn resolve(name: &str, config: &Config, environment: &Environment) -> Result<Self, Error> {
        let file = config.file.display();
        let (declared, known) = (config.providers.get(name), built_in(name));
        if declared.is_none() && known.is_none() {
            let known = BUILT_IN.iter().map(|provider| provider.name);
            let names: Vec<_> = config.providers.keys().map(String::as_str).chain(known).collect();
            return Err(Error::settings(format!(
                "{file}: `model` names the provider `{name}`, which is not defined. Add a \
                 [providers.{name}] table with `api` and `base_url`, or use one of: {}.",
                names.join(", ")
            )));
        }
        let mut settings = declared.cloned().unwrap_or_default();
        let needs = |what| Error::settings(format!("{file}: [providers.{name}] needs {what}."));
        let api = settings.api.or(known.map(|known| known.api));
        let api = api.ok_or_else(|| needs("`api`: chat, responses, messages or ollama"))?;
        let base_url = match (&settings.base_url, known) {
            // The built-in key is not sent to another address unless the user asks for that.
            (Some(url), _) => web_url(url.expose()),
            (None, Some(known)) => {
                if settings.api_key_env.is_none() && settings.api_key_command.is_none() {
                    settings.api_key_env = known.key_variable(environment);
                }
                Some(known.address(environment)?)
            }
            (None, None) => None,
        };
        let base_url =
            base_url.ok_or_else(|| needs("a `base_url` that starts with http:// or https://"))?;
        Ok(Self { name: name.into(), api, base_url, settings, file: config.file.clone() })
    }

    /// Where the user changes `key` for this provider.
    pub fn setting(&self, key: &str) -> String {
        format!("`{key}` under [providers.{}] in {}", self.name, self.file.display())
    }

    /// The address without its path, query or password.
    pub fn origin(&self) -> String {
        self.base_url.origin().ascii_serialization()
    }

    /// `path` below the base URL, less the `suffix` that people write it both with and without.
    pub fn url(&self, suffix: &str, path: &str) -> Url {
        let base = self.base_url.path().trim_end_matches('/');
        let mut url = self.base_url.clone();
        url.set_path(&format!("{}/{path}", base.strip_suffix(suffix).unwrap_or(base)));
        url
    }

    pub fn is_loopback(&self) -> bool {
        self.ip().is_some_and(|ip| ip.is_loopback() || ip.is_unspecified())
            || self
                .base_url
                .domain()
                .is_some_and(|name| name.rsplit('.').next() == Some("localhost"))
    }

    /// On this machine or its network, as far as the address tells.
    pub fn is_local(&self) -> bool {
        let is_private = |ip| match ip {
            IpAddr::V4(ip) => ip.is_private(),
            IpAddr::V6(ip) => ip.is_unique_local(),
        };
        let is_nearby = |name: &str| {
            !name.contains('.') || name.ends_with(".local") || name == "host.docker.internal"
        };
        self.is_loopback()
            || self.ip().is_some_and(is_private)
            || self.base_url.domain().is_some_and(is_nearby)
    }

    fn ip(&self) -> Option<IpAddr> {
        self.base_url.host_str()?.trim_matches(['[', ']']).parse().ok()
    }
}

impl BuiltIn {
    fn key_variable(&self, environment: &Environment) -> Option<Variable> {
        let set = self.key_variables.iter().find(|name| environment.get(name).is_some());
        set.or(self.key_variables.first()).copied().map(Variable::new)
    }

    fn address(&self, environment: &Environment) -> Result<Url, Error> {
        let url = match self.url_variable.and_then(|name| environment.get(name)) {
            Some(host) if self.api == Api::Ollama => ollama_host(&host),
            Some(url) => web_url(&url),
            None => web_url(self.base_url),
        };
        url.ok_or_else(|| {
            let (variable, example) = (self.url_variable.unwrap_or_default(), self.base_url);
            Error::settings(format!(
                "{variable} is not an address. Unset it, or write it like {example}."
            ))
        })
    }
}

fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// `OLLAMA_HOST` may lack its scheme, host or port, and often names the address to listen on.
fn ollama_host(text: &str) -> Option<Url> {
    let mut url = if text.contains("://") {
        web_url(text)?
    } else {
        let host = if text.starts_with(':') { "127.0.0.1" } else { "" };
        // A scheme with no default port, so that ":80" is not taken for a missing one.
        let port = Url::parse(&format!("tcp://{host}{text}")).ok()?.port();
        let mut url = web_url(&format!("http://{host}{text}"))?;
        url.set_port(port.or(Some(11434))).ok()?;
        url
    };
    if matches!(url.host_str(), Some("0.0.0.0" | "[::]")) {
        url.set_host(Some("127.0.0.1")).ok()?;
    }
    Some(url)
}

#[cfg(test)]
mod tests {
    #[test]
    fn ollama_host_takes_the_spellings_that_ollama_does() {
        for (written, meant) in [
            ("0.0.0.0", "http://127.0.0.1:11434/"),
            (":9000", "http://127.0.0.1:9000/"),
            ("box", "http://box:11434/"),
            ("box:80", "http://box/"),
            ("[::1]:9000", "http://[::1]:9000/"),
            ("https://box/ollama", "https://box/ollama"),
        ] {
            assert_eq!(super::ollama_host(written).unwrap().as_str(), meant);
        }
    }
}
