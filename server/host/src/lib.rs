//! What reaches outside: commands, MCP, hooks and the web. Each is off until the user's own config
//! or consent turns it on. Errors are sentences for the model or the user.

mod command_line;
mod family;
mod hooks;
mod job;
mod mcp;
mod output;
mod process;
mod programs;
mod project;
mod real;
#[cfg_attr(not(unix), path = "absent.rs")]
mod sandbox;
mod watch;
mod web;

pub use command_line::{allows, escape_paths, in_shell, split};
pub use hooks::Hooks;
pub use job::{Job, Rehearsed};
pub use mcp::{Mcp, McpTool};
pub use output::{digest, gist, obstacle, passed, was_denied_a_socket};
pub use programs::{Installing, first_words};
pub use project::project_tools;
pub use real::run_for_real;
pub use sandbox::{Sandbox, serve_sandbox};
pub use watch::{Ending, Limit, OnLine, Ran};
pub use web::fetch;

/// A client for one address. No proxy can reach this machine's own ports, and plain HTTP need not
/// wait for the system's certificates to load.
fn client_for(url: &reqwest::Url) -> Result<reqwest::Client, String> {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    // Each hop of a redirect must be judged by whoever allowed the first.
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("plan-ls/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none());
    if host == "localhost" || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback()) {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|error| error.to_string())
}
