//! Finds the values that are given to a secret's name, as in `password: x` or `define('KEY', 'x')`.
//!
//! A search for a few words leads to the names. What follows each is read by hand, within a bound,
//! so that the time is linear even in a file of one line.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::dialect::Dialect;
use super::judge::{Name, Setting};
use super::lines::{indent, line_at, lines_from, trimmed};

/// In three spellings each, which are few enough for the regex crate's vectorised search.
const WORDS: &[&str] = &["Auth", "Credential", "Key", "Pass", "Pwd", "Salt", "Secret", "Token"];
const LONGEST_NAME: usize = 80;
const LONGEST_VALUE: usize = 4096;
/// How far back on its line a name's surroundings are looked at.
const LOOK_BACK: usize = 200;
/// The ends of the names of functions that take a setting's name and then its value or default.
const SETTERS: &[&str] =
    &["config", "default", "define", "env", "fetch", "get", "property", "put", "set"];

pub(super) fn find(text: &[u8], dialect: Dialect, found: &mut Vec<Range<usize>>) {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let spellings =
            WORDS.iter().flat_map(|it| [it.to_string(), it.to_lowercase(), it.to_uppercase()]);
        Regex::new(&spellings.collect::<Vec<_>>().join("|")).expect("the pattern is a constant")
    });
    let mut done = 0;
    while let Some(word) = WORD.find_at(text, done) {
        let before = text[..word.start()].iter().rev().take(LONGEST_NAME);
        let after = text[word.end()..].iter().take(LONGEST_NAME);
        let start = word.start() - before.take_while(|it| is_name_byte(**it)).count();
        done = word.end() + after.take_while(|it| is_name_byte(**it)).count();
        // Most of these words in code are arguments, calls or types.
        if !text.get(done).is_some_and(|next| b" \t\r\n:=\"'>,".contains(next)) {
            continue;
        }
        let name = str::from_utf8(&text[start..done]).expect("a name is ASCII");
        let place = Place { text, name, start, dialect };
        let Some(value) = place.value(done) else { continue };
        let Some(kind) = Name::of(name) else { continue };
        let is_quoted = !matches!(value, Value::Bare(_));
        for range in value.ranges(text).into_iter().map(|it| default_in(text, it)) {
            let value = &String::from_utf8_lossy(&text[range.clone()]);
            if (Setting { name, value, is_quoted }).is_secret(kind, dialect) {
                done = done.max(range.end);
                found.push(range);
            }
        }
    }
}

/// Of `${VARIABLE:-default}` or `${variable:default}`, the default. Any other value is left whole.
fn default_in(text: &[u8], value: Range<usize>) -> Range<usize> {
    let Some(inner) = text[value.clone()].strip_prefix(b"${") else { return value };
    let default = match &inner[inner.iter().take_while(|it| is_name_byte(**it)).count()..] {
        [b':', b'?' | b'+', ..] => return value,
        [b':', b'-' | b'=', default @ .., b'}'] | [b':', default @ .., b'}'] => default,
        _ => return value,
    };
    value.end - 1 - default.len()..value.end - 1
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

enum Value {
    Quoted(Range<usize>),
    Bare(Range<usize>),
    /// The lines that are indented under the one at this offset.
    Block(usize),
}

impl Value {
    fn ranges(self, text: &[u8]) -> Vec<Range<usize>> {
        match self {
            Self::Quoted(range) | Self::Bare(range) => vec![range],
            Self::Block(at) => {
                let head = line_at(text, at);
                let depth = indent(&text[head.clone()]);
                let lines = lines_from(text, head.end + 1);
                let inner = lines.take_while(|line| indent(&text[line.clone()]) > depth);
                inner.map(|line| trimmed(text, line)).collect()
            }
        }
    }
}

/// A name in a text.
struct Place<'a> {
    text: &'a [u8],
    name: &'a str,
    start: usize,
    dialect: Dialect,
}

impl Place<'_> {
    /// The value, given where the name ends.
    fn value(&self, end: usize) -> Option<Value> {
        let lead = &self.text[..self.start];
        let is_quoted = is_quote(self.text[end]) && lead.last() == Some(&self.text[end]);
        let closers = self.text[end..].iter().skip(1).take(1).filter(|it| b"])".contains(it));
        let end = if is_quoted { end + 1 + closers.count() } else { end };
        let at = self.skip(end, b" \t");
        let is_tight = at == end;
        match &self.text[at..] {
            [b'=', b'=', ..] | [b':', b':', ..] => None,
            [b':', b'-' | b'=', ..] if lead.ends_with(b"${") => self.until(at + 2, b"}"),
            [b':', b'?' | b'+', ..] if lead.ends_with(b"${") => None,
            [b':', ..] if lead.ends_with(b"${") => self.until(at + 1, b"}"),
            [b'=', b'>', ..] | [b':', b'=', ..] | [b'?', b'=' | b'?', ..] | [b'|', b'|', ..] => {
                self.quoted(self.skip(at + 2, b"= \t\r\n"))
            }
            [b'o', b'r', b' ', ..] if is_quoted => self.quoted(at + 3),
            // With a space before it, the colon is a conditional's.
            [b':', ..] if self.dialect.is_code() && !is_tight => None,
            [b':' | b'=', ..] => self.assigned(at + 1, is_quoted),
            [b'>', ..] if lead.ends_with(b"<") => self.until(at + 1, b"<").filter(
                |it| matches!(it, Value::Bare(it) if self.text[it.end..].starts_with(b"</")),
            ),
            [b',', ..]
                if is_quoted
                    && is_quote(self.text[end - 1])
                    && is_setter(&lead[..lead.len() - 1]) =>
            {
                let at = self.skip(at + 1, b" \t\r\n");
                self.quoted(self.after(at, "default=").unwrap_or(at))
            }
            _ => self
                .in_next_field(at)
                .or_else(|| self.after_space(at).filter(|_| !is_tight && !is_quoted)),
        }
    }

    /// After `:` or `=`.
    fn assigned(&self, after_sign: usize, name_is_quoted: bool) -> Option<Value> {
        let at = self.skip(after_sign, b" \t");
        let first = *self.text.get(at)?;
        let is_tight = at == after_sign && self.text[at - 1] == b'=';
        if !self.dialect.is_code() {
            return match first {
                _ if is_quote(first) => {
                    self.quoted(at).filter(|_| name_is_quoted || !self.is_in(first))
                }
                b'|' | b'>' if self.dialect == Dialect::Yaml => Some(Value::Block(at)),
                b'&' if self.dialect == Dialect::Yaml => {
                    let anchor = self.text[at + 1..].iter().take_while(|it| is_name_byte(**it));
                    let at = self.skip(at + 1 + anchor.count(), b" ");
                    self.quoted(at).or_else(|| self.bare(at))
                }
                b'*' | b'!' if self.dialect == Dialect::Yaml && !is_tight => None,
                b'#' if !is_tight => None,
                b'{' | b'[' => None,
                _ => self.bare(at),
            };
        }
        // A connection string, or a command line.
        if !name_is_quoted && let Some(quote) = [b'"', b'\''].into_iter().find(|it| self.is_in(*it))
        {
            return match first {
                _ if first == quote => None,
                _ if is_quote(first) => self.quoted(at),
                _ => self.until(at, b" \t;&,\"'`\\").filter(|_| is_tight),
            };
        }
        self.quoted(self.skip(at, b" \t\r\n")).or_else(|| {
            // `password: &str = "…"`
            let is_type = |it: &&u8| it.is_ascii_alphanumeric() || b" &'[]<>|?_".contains(it);
            let sign = at + self.text[at..].iter().take(40).take_while(is_type).count();
            let is_typed = self.text[after_sign - 1] == b':' && self.text.get(sign) == Some(&b'=');
            self.quoted(self.skip(sign + 1, b" \t")).filter(|_| is_typed)
        })
    }

    /// `name: DB_PASSWORD` and then `value: x`, as Kubernetes, XML and Terraform have it.
    fn in_next_field(&self, at: usize) -> Option<Value> {
        self.next_field(at, &["value", "\"value\""]).or_else(|| {
            let is_variable = self.text[..self.start].ends_with(b"variable \"");
            let mut lines = lines_from(self.text, at)
                .take(8)
                .take_while(|it| is_variable && !self.text[it.clone()].starts_with(b"}"));
            lines.find_map(|line| self.next_field(line.start, &["default"]))
        })
    }

    fn next_field(&self, at: usize, fields: &[&str]) -> Option<Value> {
        let at = self.skip(at, b" \t\r\n,{");
        let sign = self.skip(fields.iter().find_map(|it| self.after(at, it))?, b" ");
        self.text.get(sign).filter(|it| b":=".contains(it))?;
        let at = self.skip(sign + 1, b" ");
        self.quoted(at).or_else(|| self.until(at, b"").filter(|_| self.dialect == Dialect::Yaml))
    }

    /// `--password x`, SQL's `PASSWORD 'x'`, and a line such as `requirepass x` or `ENV DB_PASS x`.
    fn after_space(&self, at: usize) -> Option<Value> {
        if self.name == "PASSWORD" || self.name.starts_with("--") {
            let is_command = self.name != "PASSWORD"
                && matches!(self.dialect, Dialect::Shell | Dialect::Yaml | Dialect::Settings);
            let quoted = self.quoted(at).filter(|_| !self.is_in(self.text[at]));
            return quoted.or_else(|| {
                self.until(at, b" \t\"'`;").filter(|_| is_command && self.text[at] != b'-')
            });
        }
        if !self.starts_line()
            || !matches!(self.dialect, Dialect::Settings | Dialect::SettingsInCode)
        {
            return None;
        }
        let ends_line = |it: &Value| matches!(it, Value::Bare(it) if matches!(self.text.get(it.end), None | Some(b'\r' | b'\n' | b';')));
        self.quoted(at).or_else(|| {
            self.until(at, b" \t;").filter(|it| !self.dialect.is_code() && ends_line(it))
        })
    }

    /// The inside of a string that opens here and closes on its line.
    fn quoted(&self, at: usize) -> Option<Value> {
        let open = at + usize::from(b"bru@".contains(self.text.get(at)?));
        let quote = *self.text.get(open).filter(|it| is_quote(**it))?;
        let mut is_escaped = false;
        let length = self.line_from(open + 1).iter().position(|&byte| {
            let closes = byte == quote && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            closes
        })?;
        Some(Value::Quoted(open + 1..open + 1 + length))
    }

    /// A value without quotes. That of a line's own setting may hold spaces and punctuation.
    fn bare(&self, at: usize) -> Option<Value> {
        if matches!(self.dialect, Dialect::Shell | Dialect::Prose) || !self.starts_line() {
            let is_listed = self.text[..self.start].last().is_some_and(|it| b";?&".contains(it));
            let Value::Bare(word) =
                self.until(at, if is_listed { b" \t\"'`;&<" } else { b" \t\"'`" })?
            else {
                return None;
            };
            let closers =
                self.text[word.clone()].iter().rev().take_while(|it| b",;}\\".contains(it));
            return Some(Value::Bare(word.start..word.end - closers.count()));
        }
        let line = self.line_from(at);
        let length =
            line.windows(2).position(|it| matches!(it, b" #" | b" \\")).unwrap_or(line.len());
        let value = line[..length].trim_ascii_end();
        Some(Value::Bare(at..at + value.strip_suffix(b",").unwrap_or(value).len()))
    }

    fn until(&self, at: usize, ends: &[u8]) -> Option<Value> {
        let length = self.line_from(at).iter().take_while(|it| !ends.contains(it)).count();
        (length > 0).then(|| Value::Bare(at..at + length))
    }

    fn line_from(&self, at: usize) -> &[u8] {
        let rest = self.text.get(at..self.text.len().min(at + LONGEST_VALUE)).unwrap_or_default();
        &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())]
    }

    /// What stands before the name on its line.
    fn lead(&self) -> &[u8] {
        let lead = &self.text[self.start.saturating_sub(LOOK_BACK)..self.start];
        &lead[memchr::memrchr(b'\n', lead).map_or(0, |at| at + 1)..]
    }

    fn starts_line(&self) -> bool {
        matches!(self.lead().trim_ascii(), b"" | b"-" | b"#" | b"export" | b"ENV")
    }

    /// Whether the name is inside a string with these quotes.
    fn is_in(&self, quote: u8) -> bool {
        memchr::memchr_iter(quote, self.lead()).count() % 2 == 1
    }

    fn skip(&self, at: usize, bytes: &[u8]) -> usize {
        at + self.text.iter().skip(at).take(LOOK_BACK).take_while(|it| bytes.contains(it)).count()
    }

    fn after(&self, at: usize, word: &str) -> Option<usize> {
        self.text.get(at..)?.starts_with(word.as_bytes()).then_some(at + word.len())
    }
}

/// Whether the text ends with the opening of a call such as `define(` or `os.getenv(`.
fn is_setter(lead: &[u8]) -> bool {
    let lead = &lead[lead.len().saturating_sub(LOOK_BACK)..];
    let callee = lead.trim_ascii_end().strip_suffix(b"(").unwrap_or_default().to_ascii_lowercase();
    SETTERS.iter().any(|it| callee.ends_with(it.as_bytes()))
}
