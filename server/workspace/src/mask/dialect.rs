//! How a file writes its values, which decides whether `password = x` gives one or names one.

use std::path::Path;

use crate::language::{self, Content, Family};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// Tests and translations, where nearly every "password" is made up or is a label.
    Fixtures,
    /// Only a string is a value.
    Code,
    /// The same, in the likes of `settings.py` and `wp-config.php`.
    SettingsInCode,
    /// Documents, and text that is from no file.
    Prose,
    Shell,
    Yaml,
    /// `.properties`, `.ini`, JSON, XML, and any name that says nothing, such as `env.prod`.
    Settings,
    /// The likes of `.env.example`, whose plain words are placeholders.
    Example,
    /// `auth.json`, whose keys are hosts.
    Logins,
}

/// What follows the real extension of a template or a copy.
const WRAPPERS: &[&str] = &["bak", "dist", "erb", "in", "j2", "old", "orig", "template", "tmpl"];
const TRANSLATIONS: &[&str] = &["i18n", "l10n", "lang", "locale", "locales", "translations"];

impl Dialect {
    pub(super) fn of(path: &Path) -> Self {
        let spelled = path.file_name().unwrap_or_default().to_string_lossy();
        let name = spelled.to_ascii_lowercase();
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        if WRAPPERS.contains(&extension) && stem.contains('.') {
            return Self::of(&path.with_extension(""));
        }
        // The file's own folder and the one above it, as in `locales/en/login.json`.
        let mut folders = path.iter().rev().skip(1).take(2);
        if folders.any(|folder| TRANSLATIONS.iter().any(|it| folder == *it))
            || (stem.starts_with("messages") && extension == "properties")
        {
            return Self::Fixtures;
        }
        let is_settings = ["conf", "settings", "env", "secret"].iter().any(|it| stem.contains(it));
        let is_test = stem.starts_with("test_")
            || ["_test", "_tests", ".test", "_spec", ".spec"].iter().any(|it| stem.ends_with(it))
            || ["Test.", "Tests."].iter().any(|it| spelled.contains(it));
        match (extension, language::content(path)) {
            _ if name == "auth.json" => Self::Logins,
            ("example" | "sample", _) => Self::Example,
            ("yaml" | "yml", _) => Self::Yaml,
            ("tf" | "hcl" | "gradle" | "kts" | "nix", _) => Self::SettingsInCode,
            ("bat" | "cmd", _) | (_, Some(Content::Code(Family::Shell))) => Self::Shell,
            (_, Some(Content::Code(_) | Content::OtherCode)) => match (is_settings, is_test) {
                (true, _) if !is_test || stem.ends_with("settings") => Self::SettingsInCode,
                (_, true) => Self::Fixtures,
                _ => Self::Code,
            },
            ("" | "toml" | "json" | "ini" | "cfg" | "xml", _) => Self::Settings,
            (
                "diff" | "ipynb" | "lock" | "log" | "map" | "markerb" | "patch" | "po" | "snap"
                | "svg",
                _,
            )
            | (_, Some(Content::Prose)) => Self::Prose,
            _ => Self::Settings,
        }
    }

    pub(super) fn is_code(self) -> bool {
        matches!(self, Self::Fixtures | Self::Code | Self::SettingsInCode)
    }

    pub(super) fn is_settings(self) -> bool {
        !matches!(self, Self::Fixtures | Self::Code | Self::Prose)
    }
}
