//! A file in UTF-16 is found, read and edited like any other, and stays in UTF-16.

use plan_ls_tests::*;

use super::user::{self, Terminal, User, escaped, eventually, script};

fn is_renamed_and_restored(start: impl for<'a> Fn(&'a Story) -> Box<dyn User + 'a>) {
    let encoded = |name: &str| {
        let text = format!("\u{feff}# 価格 😀\r\n{name} = 1\r\n");
        [u16::to_le_bytes, u16::to_be_bytes]
            .map(|order| text.encode_utf16().flat_map(order).collect::<Vec<_>>())
    };
    let files = |[little, big]: &[Vec<u8>; 2]| escaped([("a.md", &little[..]), ("b.md", &big[..])]);
    let (before, after, story) = (encoded("price"), encoded("net_cost"), Story::new(""));
    story.write("a.md", &before[0]);
    story.write("b.md", &before[1]);
    let edits = ["a.md", "b.md"].map(|name| edit(name, "price", "net_cost"));
    script(&story, [grep("price")].into_iter().chain(edits));
    let user = start(&story);

    user.ask("`a.md`, `b.md`: rename it");
    user.save_everything(&[]);

    assert!(story.model.heard("a.md\n2|price = 1\nb.md\n2|price = 1\n"));
    assert!(story.model.heard("1|# 価格 😀\n"));
    eventually(&story, files(&after));
    user.undo();
    user.save_everything(&[]);
    eventually(&story, files(&before));
}

#[test]
fn utf16_is_edited_from_the_terminal() {
    is_renamed_and_restored(|story| Box::new(Terminal(story)));
}

#[test]
#[ignore = "needs nvim"]
fn utf16_is_edited_in_real_neovim() {
    is_renamed_and_restored(|story| Box::new(user::neovim(story)));
}

#[test]
#[ignore = "needs hx and tmux"]
fn utf16_is_edited_in_real_helix() {
    is_renamed_and_restored(|story| Box::new(user::helix(story)));
}
