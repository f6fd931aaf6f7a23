//! The manual's examples and links, checked against the product.

use plan_ls_tests::*;
use regex::Regex;
use std::path::{Path, PathBuf};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let docs = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = docs
        .chain([root.join("README.md")])
        .filter(|path| path.extension().is_some_and(|kind| kind == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// The first group of each match in the manual, with its page.
fn all(pattern: &str) -> Vec<(PathBuf, String)> {
    let pattern = Regex::new(pattern).unwrap();
    let in_page = |(page, text): (PathBuf, String)| {
        pattern
            .captures_iter(&text)
            .map(|found| (page.clone(), found[1].to_owned()))
            .collect::<Vec<_>>()
    };
    let found: Vec<_> = pages().into_iter().flat_map(in_page).collect();
    assert!(found.len() > 5, "{pattern} finds too little");
    found
}

#[test]
fn every_example_of_config_is_valid() {
    let story = Story::new("//- a.rs\nfn greet() {}");
    let complaint = |config: &str| {
        story.write(&story.config, config);
        story.run(&["search", "greet"]).stderr
    };
    assert_has!(complaint("plan.efort = 'low'"), "efort");

    for (page, config) in all("(?s)```toml\n(.*?)```") {
        assert_eq!(complaint(&config), "", "in {}", page.display());
    }
}

#[test]
fn every_command_and_flag_exists() {
    let story = Story::new("");
    // In a block or a span of code.
    let code = all("(?s)```sh\n(.*?)```").into_iter().chain(all("`(plan-ls [^`\n]*)`"));
    for (page, code) in code {
        for line in code.lines().filter_map(|line| line.split('#').next()?.strip_prefix("plan-ls "))
        {
            let words: Vec<_> =
                line.split('"').step_by(2).flat_map(str::split_whitespace).collect();
            let depth =
                if words[0] == "setup" { 2 } else { usize::from(!words[0].starts_with('-')) };
            let help = story.run(&[&words[..depth], &["--help"]].concat());
            let mut flags = words.iter().filter(|word| word.starts_with("--"));
            let exists = help.code == Some(0) && flags.all(|flag| help.stdout.contains(flag));
            assert!(exists, "`plan-ls {line}` in {}", page.display());
        }
    }

    let declared =
        story.open(HELIX).initialized["capabilities"]["executeCommandProvider"]["commands"].clone();
    let schema = story.run(&["schema"]).exits(0).stdout;
    for (page, name) in all(r"`plan\.([a-z]+)[ `]") {
        let is_command = declared.as_array().unwrap().contains(&json!(format!("plan.{name}")));
        let is_key = schema.contains(&format!("\"{name}\""));
        // A file, and the example of a typo.
        let is_neither = ["md", "efort"].contains(&&*name);
        assert!(is_command || is_key || is_neither, "plan.{name} in {}", page.display());
    }
}

#[test]
fn every_link_leads_somewhere() {
    for (page, link) in all(r"\]\(([^):]+)\)") {
        let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
        let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
        assert!(target.exists(), "{link} in {}", page.display());
        if !anchor.is_empty() {
            let slug = |heading: &str| {
                heading
                    .trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
            };
            let text = std::fs::read_to_string(target).unwrap();
            assert!(
                text.lines().any(|line| line.starts_with('#') && slug(line) == anchor),
                "{link} in {}",
                page.display()
            );
        }
    }
}
