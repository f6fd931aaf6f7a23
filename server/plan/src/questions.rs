//! The model's questions as checkbox lists in the plan, and the answers that the user gives there.

use serde::{Deserialize, Serialize};
use text::one_line;

use crate::lines::{self, Line};

const HEADING: &str = "## Questions";
const FREE: &str = "Other:";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub question: String,
    pub options: Vec<String>,
}

impl Question {
    fn title(&self) -> String {
        format!("**{}**", one_line(&self.question))
    }

    fn offers(&self, option: &str) -> bool {
        self.options.iter().any(|offered| one_line(offered) == option)
    }
}

/// Adds the questions at the end, each with its options and a line for a free answer.
pub fn with_questions(text: &str, questions: &[Question]) -> String {
    if questions.is_empty() {
        return text.to_owned();
    }
    let mut block = format!("{HEADING}\n");
    for question in questions {
        block += &format!("\n{}\n", question.title());
        for option in &question.options {
            block += &format!("- [ ] {}\n", one_line(option));
        }
        block += &format!("- [ ] {FREE} \n");
    }
    text::apply(text, &[lines::insert_block(text, text.len(), &block)])
}

/// For each question, the ticked options and whatever was typed under it.
pub fn answers(text: &str, questions: &[Question]) -> Vec<Option<String>> {
    let all: Vec<Line> = lines::of(text).collect();
    let mut answers = vec![Vec::new(); questions.len()];
    for (line, role) in all.iter().zip(roles(&all, questions)) {
        match role {
            Role::Ours(Some((question, answer))) => answers[question].push(answer),
            Role::Typed(Some(question)) => {
                answers[question].push(
                    lines::checkbox(line.text)
                        .map_or(lines::after_bullet(line.text).trim(), |(_, rest)| rest),
                );
            }
            _ => {}
        }
    }
    answers
        .into_iter()
        .map(|parts| Some(parts.join("; ")).filter(|answer| !answer.is_empty()))
        .collect()
}

/// Ticks the box of one of a question's options.
pub fn tick(text: &str, question: &Question, option: &str) -> Option<text::Edit> {
    let (title, option) = (question.title(), one_line(option));
    let mut below = lines::of(text).skip_while(|line| !line.text.trim().starts_with(&title));
    let line = below.find(|line| lines::checkbox(line.text) == Some((false, &option)))?;
    let inside = line.start + line.text.find('[')? + 1..line.start + line.text.find(']')?;
    Some(text::Edit { range: inside, new: "x".to_owned() })
}

/// Removes what [`with_questions`] added, with the answers given on its lines. Any other line that
/// the user typed there stays.
pub fn without_questions(text: &str, questions: &[Question]) -> String {
    let all: Vec<Line> = lines::of(text).collect();
    let roles = roles(&all, questions);
    let mut kept = text[..text.len() - lines::without_mark(text).len()].to_owned();
    let mut removing = false;
    for (line, role) in all.iter().zip(roles) {
        removing = matches!(role, Role::Ours(_)) || removing && line.text.trim().is_empty();
        if !removing {
            kept.push_str(&text[line.start..line.next]);
        }
    }
    if removing {
        kept.truncate(kept.trim_end_matches(['\r', '\n']).len());
        if !kept.is_empty() {
            kept.push_str(lines::ending(text));
        }
    }
    kept
}

#[derive(Clone, Copy)]
enum Role<'a> {
    /// A line that we wrote, perhaps with an answer to the question of this index.
    Ours(Option<(usize, &'a str)>),
    /// Any other line, perhaps an answer to the question of this index.
    Typed(Option<usize>),
}

fn roles<'a>(all: &[Line<'a>], questions: &[Question]) -> Vec<Role<'a>> {
    let mut roles = vec![Role::Typed(None); all.len()];
    let titles: Vec<String> = questions.iter().map(Question::title).collect();
    let title_in = |line: &'a str| {
        titles
            .iter()
            .enumerate()
            .find_map(|(index, title)| Some((index, line.trim().strip_prefix(title)?.trim())))
    };
    let mut current = None;
    let mut heading = None;
    for (at, line) in all.iter().enumerate() {
        let given = |index: usize, answer: &'a str| {
            Role::Ours(Some((index, answer)).filter(|_| !answer.is_empty()))
        };
        if line.text.starts_with('#') {
            (current, heading) = (None, (line.text.trim_end() == HEADING).then_some(at));
        } else if let Some((index, answer)) = title_in(line.text) {
            current = Some(index);
            roles[at] = given(index, answer);
            if let Some(heading) = heading {
                roles[heading] = Role::Ours(None);
            }
        } else if let Some(index) = current {
            let (ticked, rest) = lines::checkbox(line.text)
                .map_or((None, lines::after_bullet(line.text).trim()), |(ticked, rest)| {
                    (Some(ticked), rest)
                });
            roles[at] = match rest.strip_prefix(FREE) {
                _ if ticked.is_some() && questions[index].offers(rest) => {
                    given(index, if ticked == Some(true) { rest } else { "" })
                }
                Some(answer) => given(index, answer.trim()),
                None if rest.is_empty() || ticked == Some(false) || rest.starts_with(">>") => {
                    Role::Typed(None)
                }
                None => Role::Typed(Some(index)),
            };
        }
    }
    roles
}
