//! Secrets that their own shape gives away, in any file: providers' tokens, the password in an
//! address, and private keys in base64.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::judge::{is_random, is_stand_in};
use super::lines::{lines_from, trimmed};

/// No format spans lines. Where only a group is the token, the rest is what gives it away.
const FORMATS: &str = r#"(?x-u)
      gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{22,}                        # GitHub
    | gl(?:pat|ptt|rt|dt)-[\w-]{20,}(?:\.\w\w\.\w+)?                          # GitLab
    | sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}                            # Anthropic, OpenAI
    | (?:\b|\\[nrt])(sk-(?:[a-z0-9]+-){0,2}[A-Za-z0-9]{20,}[\w-]*)
    | (?:gsk_|xai-|pplx-)[A-Za-z0-9]{40,} | hf_[A-Za-z0-9]{30,}              # Other model hosts
    | (?:AKIA|ASIA)[A-Z0-9]{16}\b                                            # AWS
    | (?i:secret_?access_?key)["']?[\ \t]*[:=][\ \t]*["']?([A-Za-z0-9/+]{40,})
    | AIza[\w-]{35,} | ya29\.[\w.-]{30,} | GOCSPX-[\w-]{24,}                 # Google
    | AccountKey=([A-Za-z0-9/+]{80,}=*)                                      # Azure
    | (?:xox[abeprs]|xapp)-[0-9][A-Za-z0-9-]{10,}                            # Slack
    | hooks\.slack\.com/services/(T[A-Z0-9]+/B[A-Z0-9]+/[A-Za-z0-9]{20,})
    | (?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}                         # Stripe
    | npm_[A-Za-z0-9]{36,} | pypi-Ag[\w-]{50,} | rubygems_[a-f0-9]{48,}      # Registries
    | dckr_pat_[\w-]{27,} | do[opr]_v1_[a-f0-9]{64,} | hv[sb]\.[\w-]{80,}    # Docker, DigitalOcean, Vault
    | SG\.[\w-]{22}\.[\w-]{43,} | shp(?:at|ca|pa|ss)_[a-f0-9]{32,}           # SendGrid, Shopify
    | eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}                                  # Signed JSON web tokens
"#;

/// What only leads to a closer look.
const SIGNS: &str = r"(?x-u)
      :// | Bearer\x20 | Basic\x20
    | UFJJVkFURSBLRV | BSSVZBVEUgS0VZ | QUklWQVRFIEtFW  # `PRIVATE KEY` in base64, at each alignment
    | IBADANBgkqhkiG9w0BAQEFAASC | IBAAKCA | IBAAKBgQ   # A key without its armour: RSA,
    | MHcCAQEEI | MIGHAgEAMBMG | MC4CAQAwBQYDK2Vw | b3BlbnNzaC1rZXk  # P-256, Ed25519, OpenSSH
";
/// Base64 that is wrapped has lines at least this long.
const WRAPPED: usize = 40;
const LONGEST_ADDRESS: usize = 512;

pub(super) fn find(text: &[u8], found: &mut Vec<Range<usize>>) {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [FORMATS, SIGNS].map(|it| Regex::new(it).expect("the pattern is a constant"))
    });
    let [tokens, signs] = &*PATTERNS;
    found.extend(
        tokens.captures_iter(text).filter_map(|it| Some(it.iter().flatten().last()?.range())),
    );
    let mut done = 0;
    while let Some(sign) = signs.find_at(text, done) {
        done = sign.end();
        match sign.as_bytes() {
            b"://" => found.extend(password_in_address(text, done)),
            b"Bearer " | b"Basic " => {
                let is_part = |it: &&u8| is_base64(it) || b"-_.~".contains(it);
                let value = done..done + text[done..].iter().take_while(is_part).count();
                let word = String::from_utf8_lossy(&text[value.clone()]);
                let is_secret = is_random(&word) || word.len() >= 12 && word.ends_with('=');
                found.extend((is_secret && !is_stand_in(&word)).then_some(value));
            }
            _ => {
                let lines = base64_around(text, sign.start());
                done = lines.last().map_or(done, |line| line.end.max(done));
                if lines.iter().map(Range::len).sum::<usize>() >= WRAPPED {
                    found.extend(lines);
                }
            }
        }
    }
}

/// People leave `@`, `/` and `#` in a password unescaped, so it runs to the last `@` before a host.
fn password_in_address(text: &[u8], start: usize) -> Option<Range<usize>> {
    let is_end = |it: &&u8| it.is_ascii_whitespace() || b"\"'`<>\\".contains(it);
    let length = text[start..].iter().take(LONGEST_ADDRESS).take_while(|it| !is_end(it)).count();
    let address = &text[start..start + length];
    let first = memchr::memchr(b'@', address)?;
    let host = address[first..].split(|it| b"/?,".contains(it)).next()?;
    let end = first + memchr::memrchr(b'@', host)?;
    let Some(colon) = memchr::memchr(b':', &address[..first]) else {
        // A key in the user's place.
        let user = String::from_utf8_lossy(&address[..first]);
        let is_key = is_random(&user) && !user.contains('/') && !is_stand_in(&user);
        return is_key.then_some(start..start + first);
    };
    let (user, password) = (&address[..colon], String::from_utf8_lossy(&address[colon + 1..end]));
    let is_port = password.split_once(['/', '?']).is_some_and(|it| it.0.parse::<u16>().is_ok());
    let is_plain = !user.iter().any(|it| b"/[".contains(it)) && !is_port;
    // As in `${DB_USER:-app}:${DB_PASSWORD}@`.
    let is_built = password.ends_with('}') && password.contains('{');
    (is_plain && !is_built && !is_stand_in(&password)).then_some(start + colon + 1..start + end)
}

fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// The run of base64 at an offset, and the lines that it is wrapped onto.
fn base64_around(text: &[u8], at: usize) -> Vec<Range<usize>> {
    let before = text[..at].iter().rev().take_while(|it| is_base64(it) && **it != b'=');
    let mut run =
        at - before.count()..at + text[at..].iter().take_while(|it| is_base64(it)).count();
    let mut runs = vec![run.clone()];
    if matches!(text.get(run.end), Some(b'\r' | b'\n')) {
        for line in lines_from(text, run.end).skip(1) {
            let line = trimmed(text, line);
            let length = text[line.clone()].iter().take_while(|it| is_base64(it)).count();
            let is_whole = matches!(text[line.start + length..line.end], [] | [b'"' | b'\'', ..]);
            if run.len() < WRAPPED || length == 0 || !is_whole {
                break;
            }
            run = line.start..line.start + length;
            runs.push(run.clone());
        }
    }
    runs
}
