//! On a path or a symbol: what the plan does with it, and the code.

use std::path::Path;

use plan::{Mention, Plan, Role, Target};
use session::PageKind;
use tower_lsp::lsp_types::*;

use super::page::Page;

const LINES: usize = 12;
const WIDTH: usize = 160;

pub fn show(page: &Page, position: Position) -> Option<Hover> {
    let plan = page.parse();
    let mention = plan.mention_at(page.offset(position))?;
    let target = page.target(&plan, mention);
    let mut parts = Vec::new();
    if let Some((path, line)) = &target {
        let place = line.map_or(String::new(), |line| format!(":{line}"));
        parts.push(fenced("text", &(page.view.name(path) + &place)));
    }
    if mention.target == Target::Path && page.kind == PageKind::Plan {
        parts.push(meaning(page, &plan, mention, target.as_ref().map(|(path, _)| &**path)));
    }
    parts.extend(target.and_then(|(path, line)| excerpt(page, &path, line.unwrap_or(1))));
    let contents = MarkupContent { kind: MarkupKind::Markdown, value: parts.join("\n\n") };
    (!parts.is_empty()).then(|| Hover {
        contents: HoverContents::Markup(contents),
        range: Some(page.range(&mention.range)),
    })
}

/// Whether a build may touch the path, and on whose word.
fn meaning(page: &Page, plan: &Plan, mention: &Mention, path: Option<&Path>) -> String {
    let who = mention.step.map_or("The plan".to_owned(), |step| format!("Step {step}"));
    let does = match mention.role {
        Some(Role::Changed) => "may change this",
        Some(Role::MovedFrom) => "moves this",
        Some(Role::MovedTo) => "moves a file here",
        Some(Role::KeptOut) => "keeps this out",
        None => "only mentions this here",
    };
    let is_group = mention.is_glob()
        || path.is_some_and(|path| page.view.kind(path) == Some(workspace::Kind::Folder));
    let name = path.map_or(mention.name.clone(), |path| page.view.name(path));
    let is_allowed = page.with_facts(|facts| plan.bounds(None).allows(&name, facts));
    let rest = match (is_allowed, mention.is_granted()) {
        _ if is_group => "",
        (true, true) if path.is_none() => " It does not exist yet.",
        (true, true) => "",
        (true, false) => " A step states it, so it may change.",
        (false, _) => " A change to it would wait in review.",
    };
    format!("{who} {does}.{rest}")
}

fn excerpt(page: &Page, path: &Path, line: usize) -> Option<String> {
    let text = page.view.text(path).ok()?;
    let lines = text.lines().skip(line.saturating_sub(1)).take(LINES);
    let lines: Vec<&str> = lines.map(|line| &line[..line.floor_char_boundary(WIDTH)]).collect();
    let extension = path.extension().and_then(|extension| extension.to_str());
    let language = extension.filter(|extension| extension.chars().all(char::is_alphanumeric));
    (!lines.is_empty()).then(|| fenced(language.unwrap_or("text"), &lines.join("\n")))
}

fn fenced(language: &str, text: &str) -> String {
    let fence = text::fence(text);
    format!("{fence}{language}\n{}\n{fence}", text::printable(text))
}
