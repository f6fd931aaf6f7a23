//! Tokens of well-known formats inside ordinary text: hiding them, and putting them back.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::Error;

/// A mask is a plain identifier, so code that holds one still parses.
const PREFIX: &str = "MASKED_TOKEN_";
const DIGITS: usize = 8;
/// What a search sees in a token's place. It is not a word character, a space or a line break.
pub(crate) const STAND_IN: u8 = 0x1a;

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

fn tokens(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(FORMATS).expect("the pattern is a constant"));
    TOKEN.captures_iter(text).filter_map(|found| Some(found.iter().flatten().last()?.range()))
}

/// The same token always gets the same mask, so that the model can tell two apart and move one.
fn mask_of(token: &str) -> String {
    format!("{PREFIX}{:0DIGITS$x}", text::fingerprint(token) >> (64 - 4 * DIGITS))
}

/// The text as a model may see it. Its lines keep their numbers.
pub fn mask(text: &str) -> Cow<'_, str> {
    let (mut masked, mut done) = (String::new(), 0);
    for token in tokens(text.as_bytes()) {
        masked.extend([&text[done..token.start], &mask_of(&text[token.clone()])]);
        done = token.end;
    }
    if done == 0 { text.into() } else { (masked + &text[done..]).into() }
}

/// The text as a search may see it: whatever is asked of it, the answer tells nothing of a token.
pub(crate) fn blank(content: &[u8]) -> Cow<'_, [u8]> {
    let (mut blanked, mut done) = (Vec::new(), 0);
    for token in tokens(content) {
        blanked.extend_from_slice(&content[done..token.start]);
        blanked.push(STAND_IN);
        done = token.end;
    }
    if done == 0 {
        return content.into();
    }
    blanked.extend_from_slice(&content[done..]);
    blanked.into()
}

/// What a model `wrote` for a file, with the tokens of the file's `original` text back in place
/// of their masks.
pub fn unmask(original: &str, wrote: &str) -> Result<String, Error> {
    // `None` where two tokens share a mask.
    let mut known: HashMap<String, Option<&str>> = HashMap::new();
    for token in tokens(original.as_bytes()).map(|range| &original[range]) {
        let kept = known.entry(mask_of(token)).or_insert(Some(token));
        *kept = kept.filter(|kept| *kept == token);
    }
    let is_new = |part: &str| !original.contains(part);
    for mask in known.keys() {
        let digits = &mask[PREFIX.len()..];
        if is_new(digits) && wrote.matches(digits).count() > wrote.matches(mask).count() {
            return Err(Error::BaredToken);
        }
    }
    let (mut restored, mut done) = (String::new(), 0);
    for (start, _) in wrote.match_indices(PREFIX) {
        let end = start + PREFIX.len() + DIGITS;
        let is_mask = |it: &&str| it.bytes().skip(PREFIX.len()).all(|it| it.is_ascii_hexdigit());
        let mask = match wrote.get(start..end).filter(is_mask) {
            Some(mask) => mask,
            None if !known.is_empty() && is_new(PREFIX) => return Err(Error::BaredToken),
            None => continue,
        };
        match known.get(mask) {
            Some(Some(token)) if is_new(mask) => {
                restored.extend([&wrote[done..start], token]);
                done = end;
            }
            // The file's own words, as in a page about masks.
            None if !is_new(mask) => {}
            _ => return Err(Error::ForeignMask(mask.to_owned())),
        }
    }
    restored.push_str(&wrote[done..]);
    // Glued to other text, a token could go unrecognised, and the next read would show it.
    if done > 0 && mask(&restored) != mask(wrote) {
        return Err(Error::BaredToken);
    }
    Ok(restored)
}

/// [`text::replace`] on the masked text, so that neither a hit nor a miss tells of a token.
/// The result is masked too. A mask counts as one character: renaming `TOKEN` leaves it whole.
pub fn replace_masked(original: &str, old: &str, new: &str, all: bool) -> Result<String, String> {
    let masks: BTreeSet<_> = tokens(original.as_bytes()).map(|it| mask_of(&original[it])).collect();
    let is_free = |it: &String| ![original, old, new].iter().any(|text| text.contains(it));
    let private_use = ('\u{100000}'..='\u{10fffd}').map(String::from).filter(is_free);
    let pairs: Vec<_> = masks.into_iter().zip(private_use).collect();
    let fold =
        |text: &str| pairs.iter().fold(text.to_owned(), |text, it| text.replace(&it.0, &it.1));
    let unfold = |text: String| pairs.iter().fold(text, |text, it| text.replace(&it.1, &it.0));
    let replaced = text::replace(&fold(&mask(original)), &fold(&mask(old)), &fold(new), all);
    replaced.map(unfold).map_err(|miss| unfold(miss.to_string()))
}
