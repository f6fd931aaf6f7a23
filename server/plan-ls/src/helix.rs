//! The menu in the user's Helix config, which `plan-ls setup helix` writes and advice refers to.

use std::path::PathBuf;

use etcetera::BaseStrategy;
use toml_edit::{DocumentMut, Item, TableLike};

const PROMPT: &str = ":lsp-workspace-command ";

pub fn config_folder() -> anyhow::Result<PathBuf> {
    Ok(etcetera::choose_base_strategy()?.config_dir().join("helix"))
}

/// A binding's command and arguments, less the buffer that it carries.
fn command(binding: &Item) -> Option<&str> {
    binding.as_str()?.strip_prefix(PROMPT)?.split(" [").next()
}

/// Of the keys after Space, the one that opens our menu.
pub fn menu_key(space: &dyn TableLike) -> Option<String> {
    let exits = |(_, binding)| command(binding) == Some("plan.exit");
    let found =
        space.iter().find(|(_, item)| item.as_table_like().is_some_and(|it| it.iter().any(exits)));
    found.map(|(key, _)| key.to_owned())
}

/// Each command of the menu, and the keys that run it.
#[derive(Clone, Debug)]
pub struct Keys(Vec<(String, String)>);

impl Keys {
    pub fn read() -> Option<Self> {
        let text = std::fs::read_to_string(config_folder().ok()?.join("config.toml")).ok()?;
        let config: DocumentMut = text.parse().ok()?;
        let space = config.get("keys")?.get("normal")?.get("space")?.as_table_like()?;
        let menu = menu_key(space)?;
        let bound = |(key, binding): (&str, &Item)| {
            let key = if key == "ret" { "Enter" } else { key };
            Some((command(binding)?.to_owned(), format!("Space {menu} {key}")))
        };
        Some(Self(space.get(&menu)?.as_table_like()?.iter().filter_map(bound).collect()))
    }

    /// As in "Space m x".
    pub fn of(&self, command: &str) -> Option<String> {
        let command = match command {
            "plan.enter" => r#"plan.compose "task""#,
            "plan.rework" => r#"plan.compose "rework""#,
            "plan.do" => r#"plan.compose "request""#,
            "plan.ask" => r#"plan.compose "question""#,
            command => command,
        };
        self.0.iter().find(|(bound, _)| bound == command).map(|(_, keys)| keys.clone())
    }

    /// Whether it is the menu of 0.1.0, whose keys do not say in which buffer they were pressed.
    pub fn are_outdated(&self) -> bool {
        !self.0.iter().any(|(command, _)| command.starts_with("plan.compose"))
    }
}
