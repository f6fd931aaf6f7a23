//! A git command line, taken apart. An option that no command asks for is refused.

use crate::Error;

const MAX_BYTES: usize = 64 << 10;
/// These may have their value in the next word.
const WITH_VALUE: &str = "-C -L -S -U -n --after --author --before --grep --max-count --offset \
    --since --skip --until";
/// Models add these by habit. Results have one form, so they change nothing.
const HABITS: &str = "-M -b -s -v -vv --abbrev --abbrev-commit --branch --color --date --decorate \
    --find-renames --format --graph --no-color --no-ext-diff --no-pager --no-textconv --porcelain \
    --pretty --short";

pub(super) struct Arguments {
    pub command: String,
    options: Vec<(String, Option<String>)>,
    operands: Vec<String>,
    /// What follows `--`.
    paths: Vec<String>,
    /// The options that have been asked for, to tell a model what there is.
    known: Vec<&'static str>,
}

impl Arguments {
    pub(super) fn parse(words: &[String]) -> Result<Self, Error> {
        if words.iter().map(String::len).sum::<usize>() > MAX_BYTES {
            return Err(Error::Git("the command is over 64 KB; name a folder instead".into()));
        }
        let (mut options, mut operands) = (Vec::new(), Vec::new());
        let mut words = words.iter().cloned();
        while let Some(word) = words.next().filter(|word| word != "--") {
            let (name, value) = match word.as_bytes() {
                [b'-', b'-', ..] => {
                    word.split_once('=').map_or((&*word, None), |it| (it.0, Some(it.1)))
                }
                [b'-', b'0'..=b'9', ..] => ("-n", Some(&word[1..])),
                [b'-', letter, _, ..] if letter.is_ascii() => (&word[..2], Some(&word[2..])),
                [b'-', ..] => (&*word, None),
                _ => {
                    operands.push(word);
                    continue;
                }
            };
            let takes_next = || WITH_VALUE.split_whitespace().any(|it| it == name);
            let value = value.map(str::to_owned).or_else(|| takes_next().then(|| words.next())?);
            options.push((name.to_owned(), value));
        }
        let command = if operands.is_empty() { "git".to_owned() } else { operands.remove(0) };
        Ok(Self { command, options, operands, paths: words.collect(), known: Vec::new() })
    }

    /// Takes the options of these names, and gives the last one's value.
    fn take(&mut self, names: &[&'static str]) -> Option<Option<String>> {
        self.known.push(names[0]);
        self.options.extract_if(.., |(name, _)| names.contains(&&**name)).last().map(|it| it.1)
    }

    pub(super) fn flag(&mut self, names: &[&'static str]) -> bool {
        self.take(names).is_some()
    }

    pub(super) fn value(&mut self, names: &[&'static str]) -> Option<String> {
        self.take(names).map(Option::unwrap_or_default)
    }

    pub(super) fn number(&mut self, names: &[&'static str]) -> Result<Option<usize>, Error> {
        let invalid = |_| Error::Git(format!("`{}` takes a number", names[0]));
        self.value(names).map(|value| value.parse().map_err(invalid)).transpose()
    }

    /// The words before and after `--`.
    pub(super) fn finish(self) -> Result<(Vec<String>, Vec<String>), Error> {
        let is_habit = |name: &str| HABITS.split_whitespace().any(|it| it == name);
        match self.options.iter().find(|(name, _)| !is_habit(name)) {
            Some((name, _)) => Err(Error::Git(format!(
                "`{name}` is not available with `{}` here. These are: {}",
                self.command,
                self.known.join(" ")
            ))),
            None => Ok((self.operands, self.paths)),
        }
    }
}
