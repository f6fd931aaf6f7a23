//! Actions that start from code, so that nobody needs a prompt to begin.

use serde_json::json;
use session::Phase;
use tower_lsp::lsp_types::{CodeActionKind, Range};

use super::Menu;
use crate::lsp::documents::{Key, offset_of};

const DIAGNOSTICS: usize = 3;
const QUOTED: usize = 500;
/// Several times the longest private key, in bytes.
const AROUND: usize = 32 << 10;
const DO_SELECTION: &str = "Make the small change that the selected code calls for, such as what a comment in it asks. If that is not plain, ask me.";

impl Menu<'_> {
    pub(super) fn for_source(&mut self, key: &Key) {
        let Key::File(path) = key else { return };
        let range = self.params.range;
        let text = self.connection.documents.get(key).map(|buffer| buffer.text).unwrap_or_default();
        let offset = |at| offset_of(&text, at, self.connection.profile.encoding);
        let (start, end) = (offset(range.start), offset(range.end));
        // Helix's cursor is a selection of one character.
        let selected = start < end
            && text.byte_slice(start..end).chars().filter(|c| !c.is_whitespace()).nth(1).is_some();
        // Only the text around the place is searched for secrets, as this runs on every cursor move.
        let around = std::cell::LazyCell::new(|| {
            let [from, to] = [start.saturating_sub(AROUND), text.len_bytes().min(start + AROUND)];
            String::from(text.slice(text.byte_to_char(from)..text.byte_to_char(to)))
        });
        // The task goes to the model as the user's words. A secret that is cut could not be masked.
        let quoted = |words: &str, most| -> String {
            workspace::mask_message(path, &around, words).chars().take(most).collect()
        };
        let todo = text
            .get_line(range.start.line as usize)
            .map(|line| line.chars().take(AROUND).collect::<String>())
            .filter(|line| todo(line).is_some())
            .and_then(|line| todo(&quoted(&line, QUOTED)));
        let diagnostics = &self.params.context.diagnostics;
        let diagnostics: Vec<_> = diagnostics
            .iter()
            .filter(|found| found.source.as_deref() != Some(crate::lsp::language::SOURCE))
            .take(DIAGNOSTICS)
            .collect();

        // A comment or a diagnostic can quote its file, so a secret file gets no actions.
        let readable = || {
            let view = self.connection.session.view();
            view.is_ok_and(|view| view.kind(path) == Some(workspace::Kind::File))
                && !workspace::holds_private_key(around.as_bytes())
        };
        if !(selected || todo.is_some() || !diagnostics.is_empty()) || !readable() {
            return;
        }
        let uri = &self.params.text_document.uri;
        let at = |range: Range| json!({ "uri": uri, "range": range });
        for diagnostic in diagnostics {
            let task = format!("Fix this problem: {}", quoted(&diagnostic.message, 8 * QUOTED));
            let action = self.add(
                &format!("Plan a fix for: {}", diagnostic.message),
                "plan.enter",
                [json!(task), at(diagnostic.range)],
            );
            action.kind = Some(CodeActionKind::QUICKFIX);
            action.diagnostics = Some(vec![diagnostic.clone()]);
        }
        let rewrite = Some(CodeActionKind::REFACTOR_REWRITE);
        if let Some(todo) = &todo {
            let task = json!(format!("Resolve this comment: {todo}"));
            self.add(&format!("Plan this {todo}"), "plan.enter", [task, at(range)]).kind =
                rewrite.clone();
        } else if selected {
            self.add("Plan a change to the selection", "plan.enter", [json!(null), at(range)])
                .kind = rewrite.clone();
        }
        // The repository's words are not put in the user's mouth here, as the files that a direct
        // request opens with may be changed without review.
        if matches!(self.status.phase, Phase::Idle | Phase::Asking) && (selected || todo.is_some())
        {
            let title = if todo.is_some() {
                "Do this directly, without a plan"
            } else {
                "Change the selection directly"
            };
            self.add(title, "plan.do", [json!(DO_SELECTION), at(range)]).kind = rewrite;
        }
    }
}

/// A marker such as `TODO`, and the rest of its line.
fn todo(line: &str) -> Option<String> {
    let markers = ["TODO", "FIXME", "HACK", "XXX", "todo:", "Todo:"];
    let start = markers.iter().find_map(|marker| text::find_word(line, marker).next())?;
    Some(line[start..].trim().trim_end_matches("*/").trim_end_matches("-->").trim_end().to_owned())
}
