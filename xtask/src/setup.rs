//! The command line with a model behind it: the user's own, or else a local one.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use config::{Config, Role, Sources};
use model::Models;
use tempfile::TempDir;
use tokio::process::Command;

use crate::ollama::Ollama;
use crate::{announce, cargo, process};

#[derive(clap::Args)]
pub struct Choice {
    /// Use a local model even if you have set up another
    #[arg(long)]
    local: bool,
}

pub struct Setup {
    /// "provider/model"
    pub model: String,
    pub config: Config,
    pub config_file: PathBuf,
    server: PathBuf,
    _ollama: Option<Ollama>,
    scratch: TempDir,
}

impl Setup {
    pub async fn new(choice: &Choice) -> Result<Self> {
        if let Some((model, config)) = users_own(choice).await? {
            let config_file = std::path::absolute(config::user_file())?;
            let (server, scratch) = (server().await?, scratch()?);
            return Ok(Self { model, config, config_file, server, _ollama: None, scratch });
        }
        let ollama = Ollama::start().await?;
        let model = format!("local/{}", ollama.model);
        let setup = Self::with_config(&model, &local_config(&ollama, &model)).await?;
        Ok(Self { _ollama: Some(ollama), ..setup })
    }

    /// With these settings in place of the user's.
    pub async fn with_config(model: &str, settings: &str) -> Result<Self> {
        let (server, scratch) = (server().await?, scratch()?);
        let config_file = scratch.path().join("config.toml");
        fs::write(&config_file, settings)?;
        let config = config::load_from(&config_file, &Sources::default())?;
        Ok(Self { model: model.into(), config, config_file, server, _ollama: None, scratch })
    }

    /// Makes a scratch project, which lasts as long as the set-up.
    pub fn project<'a>(
        &self,
        name: &str,
        files: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<PathBuf> {
        let project = self.scratch.path().join(name);
        files.into_iter().try_for_each(|(name, text)| write(&project.join(name), text))?;
        Ok(project)
    }

    /// The user's history of plans is left alone.
    pub fn plan_ls(&self, project: &Path) -> Command {
        let mut command = process::command(&self.server);
        command.current_dir(project).env("PLAN_LS_STATE_DIR", self.scratch.path().join("state"));
        // With no file, the model was found through the environment.
        if self.config_file.exists() {
            command.env("PLAN_LS_CONFIG", &self.config_file);
        }
        command
    }
}

async fn server() -> Result<PathBuf> {
    if let Some(built) = std::env::var_os("PLAN_LS_BIN") {
        return Ok(std::path::absolute(built)?);
    }
    announce("Building plan-ls");
    cargo::server("dev").await
}

fn scratch() -> Result<TempDir> {
    Ok(tempfile::Builder::new().prefix("plan-ls-").tempdir()?)
}

/// Writes a file and the folders above it.
pub fn write(file: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    Ok(fs::write(file, text)?)
}

async fn users_own(choice: &Choice) -> Result<Option<(String, Config)>> {
    if choice.local {
        return Ok(None);
    }
    let config = config::load(&Sources::default())?;
    match Models::default().open(&config, Role::Plan).await {
        Ok(model) => Ok(Some((model.name().to_owned(), config))),
        Err(error) if config.role(Role::Plan).model.is_some() => Err(anyhow::Error::new(error)
            .context("your model is not ready (`--local` does without it)")),
        Err(_) => {
            announce("You have set up no model, so a local one is used");
            Ok(None)
        }
    }
}

/// Reasoning is off, since it takes many minutes without a GPU.
fn local_config(ollama: &Ollama, model: &str) -> String {
    format!(
        "[providers.local]\napi = \"ollama\"\nbase_url = \"http://{}\"\n\n\
         [plan]\nmodel = \"{model}\"\neffort = \"none\"\n\n[build]\neffort = \"none\"\n",
        ollama.address
    )
}
