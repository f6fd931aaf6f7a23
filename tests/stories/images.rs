//! Images, and files that the user attaches from elsewhere.

use crate::sample::*;
use plan_ls_tests::*;

/// As much of a PNG as says its size, and the same in base64.
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01";
const DATA: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAAB";

fn images(request: &Request) -> usize {
    request.raw.matches(DATA).count()
}

#[test]
fn an_attached_image_reaches_the_planner_and_after_a_restart_the_builder() {
    let story = Story::new(PROJECT);
    story.write("shot.png", PNG);
    story.model.will(research(PLAN));
    story.run(&["plan", &format!("{TASK}, as in @shot.png.")]).exits(0);
    assert_eq!(story.model.requests().iter().map(images).collect::<Vec<_>>(), [1; 3]);

    story.model.will([first_step(), done()]);
    story.run(&["preview"]).exits(0);

    assert_eq!(images(&story.model.last()), 1);
}

#[test]
fn a_pasted_image_goes_with_its_command_and_a_bad_one_is_refused() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    let pasted = |data: &str| json!({"images": [{"data": data, "name": "clip"}]});

    assert_has!(
        editor.refused("plan.send", json!(["Like this", pasted("AAAA")])),
        "clip is not a PNG"
    );

    story.model.will([done()]);
    editor.run("plan.send", json!([pasted(DATA)])).is("plan", "idle");
    assert_eq!(images(&story.model.last()), 1);
}

#[test]
fn the_model_reads_an_image_but_not_a_secret_or_outside_one() {
    let story = Story::new(PROJECT);
    story.configure("secret_patterns = ['private/**']");
    for name in ["docs/ui.PNG", "private/a.png", "../b.png"] {
        story.write(name, PNG);
    }
    story.model.will([read("private/a.png").and(read("../b.png")), read("docs/ui.PNG"), done()]);

    story.open(HELIX).run("plan.enter", [TASK]).is("plan", "idle");

    assert_eq!(story.model.requests().iter().map(images).collect::<Vec<_>>(), [0, 0, 1]);
}

#[test]
fn a_model_that_lacks_images_gets_a_notice_and_so_does_the_user() {
    let story = Story::new(PROJECT);
    story.use_ollama(30_000_000_000, &["completion", "tools"]);
    story.write("shot.png", PNG);
    story.model.will(research(PLAN));

    let told = story.run(&["plan", "Do as in @shot.png"]).exits(0).stderr;

    assert_has!(told, "cannot see images");
    assert!(story.model.heard("cannot see it") && !story.model.heard(DATA));
}

#[test]
fn a_file_that_the_user_names_in_full_may_be_outside_but_nothing_else_there() {
    let story = Story::new(PROJECT);
    story.add("//- ../notes/the spec.txt\nthe-spec\n//- ../notes/diary.txt\nthe-diary\n//- ../notes/.env\nthe-secret");
    story.write("../notes/shot.png", PNG);
    let [spec, diary, secret, shot] = ["the spec.txt", "diary.txt", ".env", "shot.png"]
        .map(|it| story.path(format!("../notes/{it}")).display().to_string());
    let editor = story.open(VS_CODE);
    let question = format!("Is it in @{diary} too?");
    story.model.will([read(&diary), ask(&question, &["Yes", "No"]), write_plan(PLAN), done()]);

    editor
        .run("plan.enter", [format!("{TASK} @\"{spec}\" @{shot} @{secret} @../notes/diary.txt")])
        .is("plan", "asking");
    editor.replace(&editor.plan(), "[ ] Yes", "[x] Yes");
    editor.run("plan.send", ()).is("plan", "idle");
    story.model.will([first_step(), done()]);
    editor.run("plan.preview", ());

    assert_has!(story.model.request(0).text(), "the-spec");
    assert_has!(story.model.last().text(), "the-spec");
    assert_eq!(images(&story.model.last()), 1);
    assert!(!story.model.heard("the-diary") && !story.model.heard("the-secret"));
}

#[cfg(unix)]
#[test]
fn a_link_in_the_workspace_does_not_lead_out_by_its_full_path() {
    let story = Story::new(PROJECT);
    story.write("../diary.txt", "the-diary");
    story.link("notes.txt", story.path("../diary.txt"));
    story.model.will(research(PLAN));

    story.run(&["plan", &format!("See @{}", story.path("notes.txt").display())]).exits(0);

    assert!(story.model.heard("Not attached") && !story.model.heard("the-diary"));
}
