//! Downloads a file with a progress bar, going on from where an earlier try stopped.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::{Client, StatusCode, header};

/// A mirror may fetch a large file whole before it answers.
const SILENCE: Duration = Duration::from_secs(300);

pub async fn download(url: &str, file: &Path) -> Result<()> {
    if file.exists() {
        return Ok(());
    }
    let part = file.with_added_extension("part");
    fetch(url, &part)
        .await
        .with_context(|| format!("cannot download {url}; run this again to go on with it"))?;
    Ok(fs::rename(part, file)?)
}

async fn fetch(url: &str, part: &Path) -> Result<()> {
    let client =
        Client::builder().connect_timeout(Duration::from_secs(30)).read_timeout(SILENCE).build()?;
    let mut file = File::options().create(true).append(true).open(part)?;
    // The last byte is asked for again, since a server refuses a range that starts at the end.
    let mut kept = file.metadata()?.len().saturating_sub(1);
    let mut response = client
        .get(url)
        .header(header::RANGE, format!("bytes={kept}-"))
        .send()
        .await?
        .error_for_status()?;
    if response.status() != StatusCode::PARTIAL_CONTENT {
        kept = 0;
    }
    File::options().write(true).open(part)?.set_len(kept)?;

    let bar = ProgressBar::new(kept + response.content_length().unwrap_or(0))
        .with_style(ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {eta}")?)
        .with_message(part.file_stem().unwrap_or_default().display().to_string())
        .with_position(kept)
        .with_finish(ProgressFinish::Abandon);
    bar.reset_eta();
    while let Some(chunk) = response.chunk().await? {
        file.write_all(&chunk)?;
        bar.inc(chunk.len() as u64);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;

    use super::*;

    /// Gives each response to the request that asks for its range.
    fn serve(responses: &'static [(&str, &str)]) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/weights", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for (range, response) in responses {
                let (mut stream, _) = listener.accept().unwrap();
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                assert!(head.contains(&format!("range: bytes={range}")), "{head:?}");
                write!(stream, "HTTP/1.1 {response}").unwrap();
            }
        });
        url
    }

    const BROKEN: (&str, &str) = ("0-", "200 OK\r\ncontent-length: 6\r\n\r\nabcd");

    async fn second_try(url: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("weights");
        assert!(download(url, &file).await.is_err());
        assert!(!file.exists());
        download(url, &file).await.unwrap();
        fs::read_to_string(file).unwrap()
    }

    #[tokio::test]
    async fn a_broken_download_goes_on_where_it_stopped() {
        let url = serve(&[BROKEN, ("3-", "206 Partial Content\r\ncontent-length: 3\r\n\r\ndef")]);
        assert_eq!(second_try(&url).await, "abcdef");
    }

    #[tokio::test]
    async fn a_server_without_ranges_starts_over() {
        let url = serve(&[BROKEN, ("3-", "200 OK\r\ncontent-length: 6\r\n\r\nabcdef")]);
        assert_eq!(second_try(&url).await, "abcdef");
    }
}
