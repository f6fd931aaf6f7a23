//! The command line: one more editor for the same session.

mod doctor;
mod edit;
mod flow;
mod login;
mod models;
mod print;
mod prompt;
mod setup;
mod terminal;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, CommandFactory, Parser, Subcommand};
use config::ModelName;
use session::Options;
use session::undo::{self, Clashes};
use session::{Command, Level};

use self::flow::Flow;

/// A plan mode for any editor. With no command, it serves LSP.
#[derive(Parser)]
#[command(name = "plan-ls", version, after_help = EXIT_CODES)]
pub struct Arguments {
    /// Serve LSP on standard input and output (the default)
    #[arg(long)]
    stdio: bool,
    /// Use a profile of the config
    #[arg(long, global = true, value_name = "NAME")]
    profile: Option<String>,
    /// Use this model for the plan, from now on; `plan-ls models` lists them
    #[arg(long, global = true, value_name = "PROVIDER/MODEL", value_parser = |name: &str| ModelName::try_from(name.to_owned()))]
    model: Option<ModelName>,
    /// Some clients pass this to every server
    #[arg(long = "clientProcessId", hide = true)]
    client_process_id: Option<String>,
    #[command(subcommand)]
    pub task: Option<Task>,
}

impl Arguments {
    pub fn options(&self) -> Options {
        Options { profile: self.profile.clone(), model: self.model.clone(), ..Options::default() }
    }
}

const EXIT_CODES: &str = "Exit codes: 0 done, 1 failed, 2 wrong arguments, 3 nothing written (declined or held), 130 interrupted.";

#[derive(Subcommand)]
pub enum Task {
    /// Research the current folder and print a plan
    Plan {
        /// What to plan; `-` reads standard input
        #[arg(required = true)]
        task: Vec<String>,
    },
    /// Revise the latest plan with a further message
    Send {
        /// With none, the plan's `>>` notes are sent; `-` reads standard input
        message: Vec<String>,
        #[command(flatten)]
        which: Which,
    },
    /// Ask a question about the code or the latest plan; nothing is changed
    Ask {
        /// `-` reads standard input
        #[arg(required = true)]
        question: Vec<String>,
        #[command(flatten)]
        which: Which,
    },
    /// Have a second model check a plan against the code
    Critique {
        /// An id or a Markdown file [default: the latest]
        plan: Option<String>,
    },
    /// Build a plan in memory and show the diff; write nothing
    Preview {
        /// An id or a Markdown file [default: the latest]
        plan: Option<String>,
        /// Build only these steps, such as 1-3 or "phase 2"
        #[arg(long)]
        steps: Option<String>,
    },
    /// Have the model revise the draft, and show it; write nothing
    Rework {
        /// What to change; `-` reads standard input
        #[arg(required = true)]
        comment: Vec<String>,
        #[command(flatten)]
        which: Which,
    },
    /// Write what waits, or a part of it, once you confirm
    Accept {
        /// A step's number, a path, or PATH:LINE for a hunk [default: all]
        part: Option<String>,
    },
    /// Drop the draft, or a part of it
    Reject {
        /// A step's number, a path, or PATH:LINE for a hunk [default: all]
        part: Option<String>,
    },
    /// Print the draft's diff, or else that of the last change
    Changes,
    /// Say whether drafts are built while you read the plan, which spends tokens
    Ahead {
        #[arg(action = clap::ArgAction::Set, value_parser = clap::builder::BoolishValueParser::new(), value_name = "on|off", hide_possible_values = true)]
        on: bool,
    },
    /// Open a plan in $VISUAL or $EDITOR
    Edit {
        /// An id or a Markdown file [default: the latest]
        plan: Option<String>,
        /// Edit this file as the draft has it, and not the plan
        #[arg(long, value_name = "PATH")]
        draft: Option<String>,
    },
    /// Build a plan, show the diff, and write it once you confirm
    Apply {
        /// An id or a Markdown file [default: the latest]
        plan: Option<String>,
        /// Build only these steps, such as 1-3 or "phase 2"
        #[arg(long)]
        steps: Option<String>,
        /// A last word for the model that builds it
        #[arg(long, value_name = "TEXT")]
        remark: Option<String>,
        /// Let the plan's checks run in the sandbox, from now on
        #[arg(long)]
        test: bool,
        /// Do not ask, unless the change set is held in review
        #[arg(long, short)]
        yes: bool,
        #[command(flatten)]
        allowed: Allowed,
    },
    /// Make a small change without a plan
    Do {
        /// What to change; `-` reads standard input
        #[arg(required = true)]
        request: Vec<String>,
        /// Do not ask, unless the change set is held in review
        #[arg(long, short)]
        yes: bool,
        #[command(flatten)]
        allowed: Allowed,
    },
    /// Run a plan's Verification commands on your files
    Verify {
        /// An id or a Markdown file [default: the latest]
        plan: Option<String>,
        /// Build the plan in memory and run them on that, in the sandbox; write nothing
        #[arg(long)]
        preview: bool,
    },
    /// Hand the last failed verification to the model, and show its fix
    Fix {
        /// An id or a Markdown file [default: the latest]
        plan: Option<String>,
    },
    /// Let commands in the sandbox read a file that is hidden as a secret
    AllowFile { file: String },
    /// Withdraw this folder's remembered consents to run commands
    Revoke {
        /// Only the one for this command or file
        command: Option<String>,
    },
    /// Take back the last change set
    Undo {
        /// Do not ask, even if another plan made it
        #[arg(long, short)]
        yes: bool,
        /// Leave the files in which later edits are in the way, and undo the others
        #[arg(long, conflicts_with = "all")]
        others: bool,
        /// Overwrite later edits that are in the way; a copy of them is kept
        #[arg(long)]
        all: bool,
        /// Of a change that was accepted in parts, only the last part
        #[arg(long)]
        last: bool,
    },
    /// Apply again what the last undo took back
    Redo,
    /// Clear up after an apply that was interrupted; any other command here does that first too
    Recover,
    /// Print a plan
    Show {
        /// An id or a Markdown file [default: the latest]
        plan: Option<String>,
    },
    /// List this folder's plans, newest first
    History {
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    /// Rank the files that a task is likely to be about
    Search {
        /// `-` reads standard input
        #[arg(required = true)]
        words: Vec<String>,
        /// Print one JSON array
        #[arg(long)]
        json: bool,
        /// The most files to print
        #[arg(long, default_value_t = 10, value_name = "N")]
        limit: usize,
    },
    /// Index a large folder now; otherwise that is done in the background during research
    Index,
    /// List the models that you can use
    Models,
    /// Sign in with ChatGPT, to use its plan's models with no key
    Login(login::Options),
    /// End the ChatGPT sign-in
    Logout,
    /// Check the config, the model, the sandbox and the editors
    Doctor,
    /// Set an editor up for plan-ls
    #[command(subcommand)]
    Setup(setup::Editor),
    /// Print shell completions
    Completions { shell: clap_complete::Shell },
    /// Print the config's JSON Schema
    Schema,
}

#[derive(Args)]
pub struct Which {
    /// An id or a Markdown file [default: the latest]
    #[arg(long)]
    plan: Option<String>,
}

#[derive(Args)]
pub struct Allowed {
    /// Let this file, folder or glob change without a review; may be given again
    #[arg(long, value_name = "GLOB", value_parser = glob)]
    allow: Vec<String>,
}

fn glob(written: &str) -> Result<String, String> {
    match plan::glob_error(written) {
        Some(error) => Err(error),
        None if written.is_empty() => Err("it is empty".to_owned()),
        None => Ok(written.to_owned()),
    }
}

/// How a command ended, other than by an error that is still to be printed.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Done = 0,
    Failed = 1,
    NothingWritten = 3,
    Interrupted = 130,
}

pub async fn run(task: Task, options: Options) -> ExitCode {
    let ending = perform(task, options).await.unwrap_or_else(|error| {
        // The reader has all that it wants, as in `plan-ls show | head`.
        if error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
        {
            return Ending::Done;
        }
        print::advice(Level::Error, &format!("{error:#}"));
        Ending::Failed
    });
    ExitCode::from(ending as u8)
}

async fn perform(task: Task, options: Options) -> Result<Ending> {
    let flow = || Flow::new(options.clone());
    let allowing =
        |allowed: Allowed| Flow::new(Options { allow: allowed.allow, ..options.clone() });
    match task {
        Task::Plan { task } => flow()?.plan(words(task)?).await,
        Task::Send { message, which } => flow()?.send(which.plan, words(message)?).await,
        Task::Ask { question, which } => flow()?.ask(which.plan, words(question)?).await,
        Task::Critique { plan } => flow()?.critique(plan).await,
        Task::Preview { plan, steps } => flow()?.preview(plan, steps).await,
        Task::Rework { comment, which } => flow()?.rework(which.plan, words(comment)?).await,
        Task::Accept { part } => flow()?.accept(part.as_deref().unwrap_or("all").into()).await,
        Task::Reject { part } => flow()?.reject(part.as_deref().unwrap_or("all").into()).await,
        Task::Changes => flow()?.changes().await,
        Task::Ahead { on } => flow()?.finish(Command::Ahead { on }).await,
        Task::Edit { plan, draft } => edit::run(&flow()?, plan, draft).await,
        Task::Apply { plan, steps, remark, test, yes, allowed } => {
            allowing(allowed)?.apply(plan, steps, remark, test, yes).await
        }
        Task::Do { request, yes, allowed } => allowing(allowed)?.act(words(request)?, yes).await,
        Task::Verify { plan, preview } => flow()?.verify(plan, preview).await,
        Task::Fix { plan } => flow()?.fix(plan).await,
        Task::AllowFile { file } => flow()?.finish(Command::AllowFile { file }).await,
        Task::Revoke { command } => flow()?.finish(Command::Revoke { command }).await,
        Task::Undo { yes, others, all, last } => {
            let clashes = others.then_some(Clashes::Skip).or(all.then_some(Clashes::Overwrite));
            flow()?.undo(Command::Undo(undo::Request { clashes, yes, whole_draft: !last })).await
        }
        Task::Redo => flow()?.undo(Command::Redo(undo::Request::default())).await,
        Task::Recover => flow().map(|_| Ending::Done),
        Task::Show { plan } => done(print::markdown(&flow()?.session.peek(plan.as_deref())?)),
        Task::History { json } => done(print::history(&flow()?.session.history(), json)),
        Task::Search { words: query, json, limit } => {
            let view = flow()?.session.view()?;
            done(print::hits(&view, &view.search(&words(query)?, limit, None), json))
        }
        Task::Index => done(print::indexed(flow()?.session.view()?.index()?)),
        Task::Models => models::run(&flow()?.session).await,
        Task::Login(login) => login::sign_in(login, options.profile).await,
        Task::Logout => login::sign_out(options.profile).await,
        Task::Doctor => doctor::run(options).await,
        Task::Setup(editor) => setup::run(editor).await,
        Task::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "plan-ls", &mut script);
            done(std::io::stdout().write_all(&script))
        }
        Task::Schema => done(writeln!(std::io::stdout(), "{:#}", config::schema())),
    }
}

fn done(printed: std::io::Result<()>) -> Result<Ending> {
    printed?;
    Ok(Ending::Done)
}

fn words(arguments: Vec<String>) -> Result<String> {
    /// Well over the session's limit for a message, so that its refusal is the one that is seen.
    const LIMIT: u64 = 16 * 1024 * 1024;
    if arguments != ["-"] {
        return Ok(arguments.join(" "));
    }
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut std::io::Read::take(std::io::stdin(), LIMIT), &mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
