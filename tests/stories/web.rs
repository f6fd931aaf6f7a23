//! Fetching pages, which is off until the user lists domains.

use crate::sample::PROJECT;
use plan_ls_tests::*;

fn fetch(site: &Model, path: &str) -> Turn {
    call("web_fetch", json!({"url": format!("{}{path}", site.url())}))
}

fn allow(site: &Model) -> String {
    format!("web.allow_domains = ['{}']", site.url().trim_start_matches("http://"))
}

fn results(story: &Story, turn: Turn) -> Vec<String> {
    crate::research::results(story, &story.open(HELIX), turn)
}

#[test]
fn only_the_user_can_turn_fetching_on_and_a_page_comes_as_text() {
    let (story, site) = (Story::new(PROJECT), Model::start());
    site.handles("/guide", |_| {
        Page::new(
            "text/html",
            "<script>track()</script><h1>Guide</h1><p>Say <b>welcome</b> &amp; smile.</p>",
        )
    });
    story.write(".plan-ls.toml", allow(&site));
    assert_has!(results(&story, fetch(&site, "/guide"))[0], "blocked");
    assert!(site.other_requests().is_empty());

    story.configure(&allow(&site));
    let page = results(&story, fetch(&site, "/guide")).remove(0);

    assert_has!(page, "# Guide");
    assert_has!(page, "& smile.");
    assert_lacks!(page, "track()");
    assert!(story.stored("/guide"));
}

#[test]
fn each_redirect_is_checked_again() {
    let (story, site, other) = (Story::new(PROJECT), Model::start(), Model::start());
    story.configure(&allow(&site));
    let away = format!("{}/page", other.url());
    site.handles("/away", move |_| Page::redirect(&away));
    site.handles("/moved", |_| Page::redirect("/page"));
    site.handles("/loop", |_| Page::redirect("/loop"));
    site.handles("/page", |_| Page::new("text/plain", "Arrived."));

    let paths = ["/moved", "/away", "/loop"].map(|path| fetch(&site, path));
    let results =
        results(&story, paths.into_iter().fold(say(""), Turn::and).and(fetch(&other, "/page")));

    assert_eq!(results[0], "Arrived.");
    assert_has!(results[1], "Refused");
    assert_has!(results[2], "redirects more than");
    assert_has!(results[3], "Refused");
    assert!(other.other_requests().is_empty());
}

#[test]
fn a_page_is_bounded_and_says_how_to_get_the_rest() {
    let (story, site) = (Story::new(PROJECT), Model::start());
    story.configure(&allow(&site));
    site.handles("/long", |_| Page::new("text/plain", "word ".repeat(600_000)));
    site.handles("/image", |_| Page::new("image/png", "PNG"));
    site.handles("/deep", |_| Page::new("text/html", "<div>".repeat(5_000) + "Deep."));

    let end = fetch(&site, "/long").with("offset", 2_090_000);
    let results = results(
        &story,
        fetch(&site, "/long").and(end).and(fetch(&site, "/image")).and(fetch(&site, "/deep")),
    );

    assert!(results[0].len() < 31_000);
    assert_has!(results[0], "offset 30000");
    assert_has!(results[1], "over 2 MB");
    assert_has!(results[2], "not text");
    assert_has!(results[3], "Deep.");
}
