//! The folder through which requests and replies pass: `1.request`, `1.reply`, and so on, and at
//! last `end`. It holds nothing else, so that the player learns nothing of the check.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::reply::{FORM, Reply};

const POLL: Duration = Duration::from_millis(100);
/// An agent's shell cuts longer output.
const PAGE_BYTES: usize = 28_000;

#[derive(clap::Args)]
pub struct Options {
    /// The folder that `eval --played` was given
    folder: PathBuf,
    /// Submit standard input as the reply to this request, and then print the next
    #[arg(long, value_name = "REQUEST")]
    reply: Option<usize>,
    /// Print this page of a long request
    #[arg(long, default_value = "1", conflicts_with = "reply")]
    page: usize,
}

#[derive(Clone)]
pub struct Exchange(PathBuf);

impl Exchange {
    pub fn create(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)?;
        ensure!(fs::read_dir(folder)?.next().is_none(), "{} is not empty", folder.display());
        Ok(Self(folder.to_owned()))
    }

    /// Waits for the reply, and gives it with the request's number.
    pub fn ask(&self, request: &str) -> Result<(usize, String)> {
        let number = self.unanswered();
        self.put(&self.file(number, "request"), request)?;
        let reply = self.file(number, "reply");
        while !reply.exists() {
            sleep(POLL);
        }
        Ok((number, fs::read_to_string(reply)?))
    }

    pub fn end(&self) -> Result<()> {
        self.put(&self.0.join("end"), "")
    }

    fn file(&self, number: usize, kind: &str) -> PathBuf {
        self.0.join(format!("{number}.{kind}"))
    }

    fn unanswered(&self) -> usize {
        (1..).take_while(|&number| self.file(number, "reply").exists()).count() + 1
    }

    /// The other side never sees half a file.
    fn put(&self, file: &Path, text: &str) -> Result<()> {
        let partial = file.with_extension("partial");
        fs::write(&partial, text)?;
        Ok(fs::rename(partial, file)?)
    }
}

pub async fn play(options: Options) -> Result<()> {
    ensure!(options.folder.is_dir(), "there is no folder {}", options.folder.display());
    let exchange = Exchange(options.folder);
    if let Some(number) = options.reply {
        let waits = number == exchange.unanswered() && exchange.file(number, "request").exists();
        ensure!(waits, "request {number} waits for no reply; leave out --reply to see which does");
        ensure!(!io::stdin().is_terminal(), "give the reply on standard input");
        let reply = io::read_to_string(io::stdin())?;
        Reply::parse(&reply).context("the reply was not submitted")?;
        exchange.put(&exchange.file(number, "reply"), &reply)?;
    }
    let number = exchange.unanswered();
    let request = exchange.file(number, "request");
    while !request.exists() {
        if exchange.0.join("end").exists() {
            println!("There are no more requests.");
            return Ok(());
        }
        tokio::time::sleep(POLL).await;
    }
    let request = fs::read_to_string(request)?;
    let pages = pages(&request);
    let page = pages.get(options.page.wrapping_sub(1)).context("the request has no such page")?;
    println!("##### Request {number}\n{page}");
    if options.page < pages.len() {
        println!("##### The request goes on: read --page {} of {}.", options.page + 1, pages.len());
    } else {
        println!("##### Answer with --reply {number}. {}", if number == 1 { FORM } else { "" });
    }
    Ok(())
}

fn pages(mut text: &str) -> Vec<&str> {
    let mut pages = Vec::new();
    while text.len() > PAGE_BYTES {
        let most = text.floor_char_boundary(PAGE_BYTES);
        let (page, rest) = text.split_at(text[..most].rfind('\n').map_or(most, |end| end + 1));
        pages.push(page);
        text = rest;
    }
    pages.push(text);
    pages
}
