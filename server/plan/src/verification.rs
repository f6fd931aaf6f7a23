//! The commands under a plan's Verification, and the record of how they last went.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::progress::add_section;
use crate::{Plan, Section, Topic, lines, parse};

/// Code that begins with one of these is a command wherever it stands. Other programs are known by
/// their place: first in an item, after "run", or in a shell block.
const PROGRAMS: &str = "bash bazel biome black bun bundle cabal cargo cat cd clang cmake composer ctest curl dart deno diff \
    docker dotnet eslint flake8 flutter gcc git go gofmt golangci-lint gradle grep hatch java jest just ls make meson mix \
    mocha mvn mypy ninja node nox npm npx pdm perl php phpunit pip pipenv pnpm poetry prettier pyright pytest python \
    python3 rails rake rg rspec rubocop ruby ruff rustc sbt sh shellcheck stack swift test tox tsc uv vitest yarn zig";
/// Alone, only these do anything.
const WHOLE: &str = "ctest false flake8 jest just ls make mocha mypy ninja nox phpunit pyright pytest rake rspec rubocop tox true tsc vitest";
/// Code after one of these words is what a command shows, or what not to run.
const NOT_BEFORE: &str = "contain contains give gives not output outputs print printing prints report reports return returns say says see show shows";
const RECORD: &str = "> Last verified";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    pub line: String,
    pub expects: Expects,
}

/// What the plan's words after a command say of its exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expects {
    Code(i32),
    Failure,
}

impl Expects {
    pub fn is_met_by(self, code: i32) -> bool {
        match self {
            Self::Code(wanted) => code == wanted,
            // From 126 on, the program did not run or was killed.
            Self::Failure => (1..126).contains(&code),
        }
    }
}

impl Plan {
    /// In order, each once.
    pub fn commands(&self) -> Vec<Command> {
        let sections: Vec<_> =
            self.sections.iter().filter(|it| it.topic == Topic::Verification).collect();
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
        let prose = crate::read::prose_of(self.text());
        let mut reader = Reader::default();
        for (event, range) in Parser::new_ext(&prose, options).into_offset_iter() {
            if sections.iter().any(|section| section.range.contains(&range.start)) {
                reader.read(event, prose[range.end..].lines().next().unwrap_or_default());
            }
        }
        reader.commands
    }
}

#[derive(Default)]
struct Reader {
    commands: Vec<Command>,
    /// The words of this item or paragraph so far.
    before: String,
    /// The code block that is being read, and whether it is marked as a shell's.
    block: Option<(String, bool)>,
    /// Inside a quotation, struck text or a block in another language.
    skipped: usize,
}

impl Reader {
    fn read(&mut self, event: Event<'_>, after: &str) {
        match event {
            Event::Start(Tag::BlockQuote(_) | Tag::Strikethrough) => self.skipped += 1,
            Event::End(TagEnd::BlockQuote(_) | TagEnd::Strikethrough) => {
                self.skipped = self.skipped.saturating_sub(1)
            }
            _ if self.skipped > 0 => {}
            Event::Start(Tag::CodeBlock(kind)) => {
                let language = match &kind {
                    CodeBlockKind::Fenced(info) => info.split(' ').next().unwrap_or_default(),
                    CodeBlockKind::Indented => "",
                };
                let is_shell = ["sh", "bash", "shell", "zsh"].contains(&language);
                let may_be = is_shell || ["", "console"].contains(&language);
                self.block = may_be.then(|| (String::new(), is_shell));
            }
            Event::End(TagEnd::CodeBlock) => {
                if let Some((code, is_shell)) = self.block.take() {
                    self.read_block(&code, is_shell);
                }
            }
            Event::Start(Tag::Item | Tag::Paragraph | Tag::TableRow) => self.before.clear(),
            Event::Text(text) => match &mut self.block {
                Some((code, _)) => code.push_str(&text),
                None => self.before.push_str(&text),
            },
            Event::SoftBreak => self.before.push(' '),
            Event::Code(code) => {
                let before = self.before.to_lowercase();
                let mut words = before
                    .split(|c: char| !c.is_alphabetic() && c != '\'')
                    .filter(|word| word.len() > 1)
                    .rev();
                let (last, earlier) = (words.next(), words.next());
                let is_denied =
                    matches!(earlier, Some("not" | "don't" | "never")) && last == Some("run");
                let is_placed = matches!(last, None | Some("run" | "verification"));
                if !is_denied && !last.is_some_and(|word| has(NOT_BEFORE, word)) {
                    self.add(code.trim().trim_start_matches("$ "), is_placed, "", after);
                }
                self.before.push_str(" code ");
            }
            _ => {}
        }
    }

    fn read_block(&mut self, code: &str, is_shell: bool) {
        let code = code.replace("\\\n", " ");
        let has_prompts = code.lines().any(|line| line.trim_start().starts_with("$ "));
        // Each line runs by itself, so it takes along those that set the scene.
        let mut scene = String::new();
        for line in
            code.lines().map(str::trim).filter(|line| !has_prompts || line.starts_with("$ "))
        {
            let line = line.trim_start_matches("$ ");
            let (line, comment) = match line.split_once(" # ") {
                Some((line, comment)) if line.matches(['"', '\'']).count() % 2 == 0 => {
                    (line.trim_end(), comment)
                }
                _ => (line, ""),
            };
            if sets_scene(line) && !line.contains("&&") {
                scene += &format!("{line} && ");
            } else {
                self.add(line, is_shell || has_prompts, &scene, comment);
            }
        }
    }

    fn add(&mut self, line: &str, is_placed: bool, scene: &str, after: &str) {
        if !is_command(line, is_placed) {
            return;
        }
        let parts: Vec<_> = line.split(" && ").map(str::trim).collect();
        let stand_alone = !line.contains(['"', '\'', '(', '|', ';', '`'])
            && !parts.iter().any(|part| sets_scene(part));
        let parts = if stand_alone { parts } else { vec![line] };
        for (index, part) in parts.iter().enumerate() {
            let expects = expects(part, if index + 1 == parts.len() { after } else { "" });
            let line = format!("{scene}{part}");
            if self.commands.iter().all(|known| known.line != line) {
                self.commands.push(Command { line, expects });
            }
        }
    }
}

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn sets_scene(line: &str) -> bool {
    ["cd ", "export ", "source ", ". "].iter().any(|start| line.starts_with(start))
}

fn is_command(line: &str, is_placed: bool) -> bool {
    let is_setting = |word: &&str| {
        word.split_once('=').is_some_and(|(name, _)| {
            !name.is_empty() && name.bytes().all(|c| c.is_ascii_uppercase() || c == b'_')
        })
    };
    let words: Vec<_> = line.split_whitespace().skip_while(is_setting).collect();
    let Some(&program) = words.first() else { return false };
    let is_unfinished =
        |word: &&str| word.starts_with('<') && word.ends_with('>') || ["...", "…"].contains(word);
    let is_name = program.starts_with(|c: char| c.is_ascii_lowercase() || c == '.' || c == '/')
        && program.bytes().all(|c| c.is_ascii_alphanumeric() || b"./_-+".contains(&c));
    let is_path = program.starts_with("./") || program.contains("bin/");
    // What a consent shows must be all that runs.
    if !is_name || words.iter().any(is_unfinished) || text::printable(line) != line {
        return false;
    }
    match words[..] {
        [_] => is_path || has(WHOLE, program) || is_placed && program.ends_with(".sh"),
        [_, second, ..] if ["=", "==", "!=", "result:"].contains(&second) => false,
        _ => is_path || is_placed || has(PROGRAMS, program),
    }
}

fn expects(line: &str, after: &str) -> Expects {
    let after = after.split('`').next().unwrap_or_default().to_lowercase();
    let words: Vec<_> =
        after.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let says = |list: &str| words.iter().any(|word| has(list, word));
    let mut exit = words.iter().skip_while(|word| !has("exit exits", word)).skip(1);
    let code = exit.find(|word| !has("with code status a", word));
    let opening = words.iter().find(|word| !has("should must now still", word));
    let searches = ["grep ", "rg ", "git grep "].iter().any(|start| line.starts_with(start))
        && !line.contains('|');
    match code.map(|word| (word.parse(), *word)) {
        // "fails before the change, and passes after"
        _ if says("before after until pass passes") => Expects::Code(0),
        Some((Ok(code), _)) => Expects::Code(code),
        Some((_, "non" | "nonzero")) => Expects::Failure,
        _ if searches && says("nothing no none empty zero") && !says("except only but other") => {
            Expects::Code(1)
        }
        _ if opening.is_some_and(|word| has("fail fails errors", word)) => Expects::Failure,
        _ => Expects::Code(0),
    }
}

/// Puts a quotation with one item for each result at the end of Verification, in place of the last.
pub fn record_results(text: &str, results: &[String], timestamp: &str) -> String {
    let items: String = results.iter().map(|result| format!("\n> - {result}")).collect();
    let record = format!("{RECORD} {timestamp}:{items}");
    let new = record.replace('\n', lines::ending(text));
    let mut earlier = lines::of(text).skip_while(|line| !line.text.starts_with(RECORD));
    if let Some(first) = earlier.next() {
        let last = earlier.take_while(|line| line.text.starts_with("> - ")).last().unwrap_or(first);
        return text::apply(text, &[text::Edit { range: first.start..last.range().end, new }]);
    }
    let plan = parse(text);
    // Inside a step, it would change the words by which that step is known as built.
    let is_apart = |section: &&Section| {
        section.topic == Topic::Verification && plan.step_at(section.range.start).is_none()
    };
    let edit = match plan.sections.iter().rfind(is_apart) {
        Some(section) => {
            let end = lines::trim(text, section.range.clone()).end;
            text::Edit { range: end..end, new: lines::ending(text).repeat(2) + &new }
        }
        None => add_section(&plan, text.len(), "Verification", &format!("{record}\n")),
    };
    text::apply(text, &[edit])
}
