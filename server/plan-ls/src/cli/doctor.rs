//! `plan-ls doctor`: checks what plan-ls needs, and names the fix for each fault.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use config::{Config, Role, Sources};

use super::Ending;
use super::print::{GREEN, RED, YELLOW};

/// A local model may have to be loaded first.
const PATIENCE: Duration = Duration::from_secs(120);

enum Check {
    Good(String),
    /// plan-ls works without it.
    Lacking(String),
    Fault(String),
}

pub async fn run(options: session::Options) -> Result<Ending> {
    let mut ending = Ending::Done;
    let mut report = |topic: &str, check: Check| {
        let (style, mark, text) = match check {
            Check::Good(text) => (GREEN, "ok   ", text),
            Check::Lacking(text) => (YELLOW, "note ", text),
            Check::Fault(text) => {
                ending = Ending::Failed;
                (RED, "fault", text)
            }
        };
        writeln!(
            anstream::stdout(),
            "{style}{mark}{style:#} {topic:<12} {}",
            text::printable(&text)
        )
    };

    let file = config::user_file();
    match config::load(&Sources {
        folders: vec![std::env::current_dir()?],
        profile: options.profile,
        ..Sources::default()
    }) {
        Err(error) => report("config", Check::Fault(error.to_string()))?,
        Ok(mut config) => {
            options.model.inspect(|name| config.choose_model(name));
            report(
                "config",
                Check::Good(format!(
                    "{}{}",
                    file.display(),
                    if file.exists() { "" } else { " (none, so the defaults)" }
                )),
            )?;
            for warning in &config.warnings {
                report("config", Check::Lacking(warning.clone()))?;
            }
            let models = model::Models::default();
            report("plan model", model(&models, &config, Role::Plan).await)?;
            if config.role(Role::Build).model != config.role(Role::Plan).model {
                report("build model", model(&models, &config, Role::Build).await)?;
            }
        }
    }
    report("state", state())?;
    report("sandbox", sandbox().await?)?;
    report(
        "PATH",
        match which::which("plan-ls") {
            Ok(path) => Check::Good(path.display().to_string()),
            Err(_) => Check::Lacking(
                "plan-ls is not on PATH. Add its folder, so that Neovim and Helix find it.".into(),
            ),
        },
    )?;
    for (name, programs, how) in [
        ("VS Code", &["code", "codium", "code-server"][..], "install the plan-ls extension"),
        ("Neovim", &["nvim"], "`:checkhealth plan-ls` checks the plugin"),
        ("Helix", &["hx", "helix"], "`plan-ls setup helix` sets it up"),
    ] {
        report(
            name,
            match programs.iter().find_map(|program| which::which(program).ok()) {
                Some(path) => Check::Good(format!("{}; {how}", path.display())),
                None => Check::Lacking("not on PATH".into()),
            },
        )?;
    }
    Ok(ending)
}

/// Sends one short request, since only an answer proves the address, the key and the name.
async fn model(models: &model::Models, config: &Config, role: Role) -> Check {
    let ask = async {
        let model = models.open(config, role).await?;
        let mut conversation = model.converse("Answer in one word.", Vec::new());
        conversation.push_user("Say OK.");
        model.reply(&mut conversation, None, &mut |_| {}).await?;
        Ok::<_, model::Error>(format!("{} answers; strategy {}", model.name(), model.strategy()))
    };
    match tokio::time::timeout(PATIENCE, ask).await {
        Ok(Ok(answer)) => Check::Good(answer),
        Ok(Err(error)) => Check::Fault(error.to_string()),
        Err(_) => Check::Fault("no answer in two minutes. Check the provider's base_url, and that its server is not busy.".into()),
    }
}

async fn sandbox() -> Result<Check> {
    let folder = config::state_dir().join("sandbox");
    Ok(match host::Sandbox::probe(folder, &[std::env::current_dir()?]).await {
        Ok(sandbox) => Check::Good(sandbox.describe()),
        Err(why) => Check::Lacking(format!(
            "none, so `run` is not offered and nothing is rehearsed: {why}."
        )),
    })
}

fn state() -> Check {
    let folder = config::state_dir();
    let nearest = folder.ancestors().find(|part| part.exists()).unwrap_or(&folder);
    match tempfile::tempfile_in(nearest) {
        Ok(_) => Check::Good(folder.display().to_string()),
        Err(error) => Check::Fault(format!(
            "cannot write to {}: {error}. Set PLAN_LS_STATE_DIR to a folder of yours.",
            folder.display()
        )),
    }
}
