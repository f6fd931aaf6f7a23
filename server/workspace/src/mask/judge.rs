//! Whether a value is a secret, by the name that it is given and by its looks.

use super::dialect::Dialect;

/// How a mask starts. It is a plain identifier, so code that holds one still parses.
pub(crate) const PREFIX: &str = "MASKED_TOKEN_";

/// How much a name promises.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Name {
    Password,
    /// `api_key`, `client_secret`, `access_token`.
    Credential,
    /// `token` and `pass`, which in code are as often a lexer's or a compiler's.
    Ambiguous,
    /// `maps_key`, `salt`.
    Key,
    /// `key`, `auth`.
    Vague,
}

const CREDENTIALS: &str = "access account admin api app application auth bearer bot client \
    consumer deploy encryption hmac jwt license master private refresh secret service signing \
    subscription";
/// These make a key public, or a secret the name of one.
const HARMLESS: &str = "cache existing foreign gpg host idempotency partition primary pub public \
    publishable pull site sort tls topology";
/// Values that every reader could guess, and words that say what kind of value is wanted.
const COMMON: &str = "admin bar boolean changeit changeme changethis default dummy example false foo \
    guest include inherit latest mysql none null number omit optional pass passwd password \
    postgres read redacted required root same-origin secret string test text token true undefined \
    user write";
const SHORTEST: usize = 4;

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

impl Name {
    /// By its last words: `password_file` and `secretName` name no secret.
    pub(super) fn of(name: &str) -> Option<Self> {
        let words = lower_words(name);
        let mut words = words.split(' ').rev().filter(|word| !word.is_empty());
        let (mut last, mut before) = (words.next()?, words.next().unwrap_or(""));
        if last == "base" && before == "key" {
            (last, before) = (before, words.next()?);
        }
        let ends =
            |end: &str| last.strip_suffix(end).map(|it| if it.is_empty() { before } else { it });
        Some(match last {
            _ if lists(HARMLESS, before) && !last.starts_with("pass") => return None,
            _ if ["password", "passwd", "passphrase"].into_iter().any(|it| ends(it).is_some()) => {
                Self::Password
            }
            _ if ends("secret").is_some() => Self::Credential,
            _ if ends("key").or(ends("token")).is_some_and(|it| lists(CREDENTIALS, it)) => {
                Self::Credential
            }
            "pass" | "pwd" if lists("admin db mail root smtp user", before) => Self::Password,
            "token" | "pass" | "pwd" | "dbpass" | "requirepass" | "masterauth" => Self::Ambiguous,
            "ident" if before == "auth" => Self::Credential,
            "key" | "auth" if before.is_empty() && !name.starts_with('_') => Self::Vague,
            "key" | "salt" | "auth" | "credential" | "credentials" => Self::Key,
            _ => return None,
        })
    }
}

/// `dbPassword2` as `db password `.
fn lower_words(name: &str) -> String {
    let (mut words, mut after_lower) = (String::with_capacity(name.len() + 4), false);
    for letter in name.chars() {
        if after_lower && letter.is_ascii_uppercase() {
            words.push(' ');
        }
        words.push(if letter.is_ascii_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        after_lower = letter.is_ascii_lowercase();
    }
    words
}

pub(super) struct Setting<'a> {
    pub name: &'a str,
    pub value: &'a str,
    pub is_quoted: bool,
}

impl Setting<'_> {
    pub(super) fn is_secret(&self, kind: Name, dialect: Dialect) -> bool {
        let value = self.value;
        if value.len() < SHORTEST || is_stand_in(value) || self.is_other_text(kind, dialect) {
            return false;
        }
        match (kind, dialect) {
            (Name::Vague, _) | (_, Dialect::Fixtures) => is_random(value),
            (_, Dialect::Prose) if !self.is_quoted && self.name.contains(char::is_lowercase) => {
                is_mixed(value) && (kind != Name::Key || is_random(value))
            }
            (_, Dialect::Example) => is_mixed(value),
            (Name::Password | Name::Credential, _) => true,
            (Name::Ambiguous, _) => dialect.is_settings() || is_mixed(value),
            (Name::Key, Dialect::Code | Dialect::Prose) => is_random(value),
            (Name::Key, Dialect::SettingsInCode) => is_mixed(value),
            // In capitals it is an environment variable.
            (Name::Key, _) => is_mixed(value) || !self.name.contains(char::is_lowercase),
        }
    }

    /// A label, an expression, a path, an address or a version.
    fn is_other_text(&self, kind: Name, dialect: Dialect) -> bool {
        let Self { name, value, is_quoted } = *self;
        let only = |more: &str| value.chars().all(|it| it.is_alphabetic() || more.contains(it));
        let letters = |text: &str| lower_words(text).replace(' ', "");
        let repeats_name = only("_-. ") && letters(name).contains(&letters(value));
        let names_variable = only("_.")
            && (value.contains('.') || value.contains('_') && !value.contains(char::is_lowercase))
            && letters(value).ends_with(&letters(name));
        let is_passphrase = kind == Name::Password
            && dialect.is_settings()
            && !letters(value).contains("pass")
            && !(value.starts_with(char::is_uppercase) && only(" .,:!?'"));
        let is_sentence = value.contains(' ') && !is_passphrase && !is_random(value);
        let is_call = !is_quoted
            && value.split_once(['(', '[']).is_some_and(|(callee, rest)| {
                callee.chars().all(|it| it.is_alphanumeric() || "_.:".contains(it))
                    && (rest.is_empty() || rest.ends_with([')', ']', ';']))
            });
        let is_path =
            ["/", "./", "../", "~/"].iter().any(|it| value.starts_with(it)) && !is_random(value);
        let is_version = value.trim_start_matches(['^', '~', '>', '=', 'v']).split_once('.');
        let is_version = is_version.is_some_and(|(major, rest)| {
            major.parse::<u8>().is_ok() && rest.starts_with(|it: char| it.is_ascii_digit())
        });
        repeats_name
            || names_variable
            || is_sentence
            || is_call
            || is_path
            || is_version
            || value.contains("://")
            || value.starts_with("workspace:")
    }
}

/// A placeholder, a well-known default, or a reference to where the value really is.
pub(super) fn is_stand_in(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_wrapped = [("<", ">"), ("{", "}"), ("[", "]"), ("%", "%"), ("@", "@"), ("__", "__")]
        .iter()
        .any(|(open, close)| value.starts_with(open) && value.ends_with(close));
    // `$DB_PASSWORD` and `$password` are variables; `$ecr3T` is not.
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.chars().all(|it| it.is_ascii_alphanumeric() || "_.:".contains(it))
            && !(is_mixed(name) && name.contains(char::is_lowercase))
    });
    let is_template =
        [("${", "}"), ("$(", ")"), ("{{", "}"), ("#{", "}"), ("{$", "}"), ("%(", ")")].iter().any(
            |(open, close)| {
                value.starts_with(open)
                    || value.split_once(open).is_some_and(|it| it.1.contains(close))
            },
        );
    lists(COMMON, &lower)
        || (is_wrapped || is_variable || is_template)
        || ["<%", "your", "%s", "enc[", "@microsoft.keyvault"]
            .iter()
            .any(|it| lower.starts_with(it))
        || value.strip_prefix('<').is_some_and(|it| it.chars().all(char::is_alphabetic))
        || value.contains(PREFIX)
        || value.contains("...")
        || lower.chars().all(|it| it == 'x' || !it.is_alphanumeric())
}

pub(super) fn is_mixed(value: &str) -> bool {
    value.len() >= 6
        && value.contains(|it: char| it.is_ascii_digit())
        && value.contains(|it: char| it.is_ascii_alphabetic())
}

/// Letters and digits take turns more often than in any name or sentence.
pub(super) fn is_random(value: &str) -> bool {
    let pairs = value.as_bytes().windows(2);
    let turns = pairs.filter(|pair| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
    });
    value.len() >= 16 && turns.count() >= 4 && value.matches(' ').count() * 12 < value.len()
}
