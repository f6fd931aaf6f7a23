//! Fetches a page as readable text, from the domains that the user lists and no others.

use std::time::Duration;

use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use reqwest::{Response, Url};

const TIME_LIMIT: Duration = Duration::from_secs(30);
const SIZE_LIMIT: usize = 2 * 1024 * 1024;
const REDIRECTS: usize = 5;
/// Wide enough that a paragraph is rarely broken.
const WIDTH: usize = 400;

pub async fn fetch(url: &str, domains: &[String]) -> Result<String, String> {
    let url = Url::parse(url).map_err(|error| format!("{url} is not a URL: {error}."))?;
    let fetching =
        tokio::time::timeout(TIME_LIMIT, async { text_of(follow(url, domains).await?).await });
    fetching.await.map_err(|_| format!("The page took over {} s.", TIME_LIMIT.as_secs()))?
}

async fn follow(mut url: Url, domains: &[String]) -> Result<Response, String> {
    for _ in 0..=REDIRECTS {
        if !allowed(&url, domains) {
            return Err(format!(
                "Refused: {url} is not on a domain that the user allows. They allow: {}.",
                domains.join(", ")
            ));
        }
        let request = crate::client_for(&url)?
            .get(url.clone())
            .header(ACCEPT, "text/markdown, text/html;q=0.9, */*;q=0.5");
        let response =
            request.send().await.map_err(|error| format!("Cannot fetch it: {error}."))?;
        let next = response
            .headers()
            .get(LOCATION)
            .and_then(|location| url.join(location.to_str().ok()?).ok());
        match next {
            Some(next) if response.status().is_redirection() => url = next,
            _ if response.status().is_success() => return Ok(response),
            _ => return Err(format!("{url} answered {}.", response.status())),
        }
    }
    Err(format!("The page redirects more than {REDIRECTS} times."))
}

/// A domain stands for itself and its subdomains, on the usual ports unless it names one.
fn allowed(url: &Url, domains: &[String]) -> bool {
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    let matches = |domain: &String| {
        let Ok(listed) =
            Url::parse(&format!("{}://{}", url.scheme(), domain.trim_start_matches("*.")))
        else {
            return false;
        };
        let below = host.strip_suffix(listed.host_str().unwrap_or("?"));
        let is_address = listed.domain().is_none();
        below.is_some_and(|below| below.is_empty() || below.ends_with('.') && !is_address)
            && listed.port() == url.port()
    };
    matches!(url.scheme(), "http" | "https")
        && url.username().is_empty()
        && url.password().is_none()
        && domains.iter().any(matches)
}

async fn text_of(mut response: Response) -> Result<String, String> {
    let kind = response
        .headers()
        .get(CONTENT_TYPE)
        .and_then(|kind| kind.to_str().ok())
        .unwrap_or("text/plain")
        .to_lowercase();
    if !["text/", "json", "xml", "javascript"].iter().any(|textual| kind.contains(textual)) {
        return Err(format!("The page is {kind}, which is not text."));
    }
    let mut body = Vec::new();
    while body.len() <= SIZE_LIMIT
        && let Some(chunk) =
            response.chunk().await.map_err(|error| format!("The page broke off: {error}."))?
    {
        body.extend_from_slice(&chunk);
    }
    let cut = if body.len() > SIZE_LIMIT {
        "\n[The page is over 2 MB; the rest was not fetched.]"
    } else {
        ""
    };
    body.truncate(SIZE_LIMIT);
    if !kind.contains("html") {
        return Ok(String::from_utf8_lossy(&body).into_owned() + cut);
    }
    let render = move || {
        html2text::config::plain()
            .raw_mode(true)
            .allow_width_overflow()
            .string_from_read(&body[..], WIDTH)
    };
    let text = tokio::task::spawn_blocking(render).await.map_err(|error| error.to_string())?;
    Ok(text.map_err(|error| format!("The page cannot be read: {error}."))? + cut)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_domain_covers_its_subdomains_and_nothing_that_merely_looks_like_it() {
        let allows = |url| allowed(&Url::parse(url).unwrap(), &["Docs.Example".to_owned()]);
        assert!(allows("https://docs.example/a") && allows("http://v2.docs.example./"));
        for other in [
            "https://mydocs.example",
            "https://docs.example.test",
            "https://docs.example@other.test",
            "https://docs.example:8443",
            "file://docs.example/a",
        ] {
            assert!(!allows(other), "{other}");
        }
    }
}
