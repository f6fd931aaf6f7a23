//! Text from outside the workspace, masked and held to the size of any other result.

const PAGE_BYTES: usize = 30_000;

/// The page from `offset` on. `more` says how to get the rest.
pub(super) fn page(text: &str, offset: usize, more: impl Fn(usize) -> String) -> String {
    // First, so that no cut splits a token.
    let text = workspace::mask_output(text);
    let start = text.floor_char_boundary(offset);
    match text.floor_char_boundary(start + PAGE_BYTES) {
        end if end == text.len() => text[start..].to_owned(),
        end => {
            format!("{}\n[Cut at byte {end} of {}. {}]", &text[start..end], text.len(), more(end))
        }
    }
}
