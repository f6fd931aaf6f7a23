//! Input past a stated limit is refused, by a process that has little memory and time.
#![cfg(target_os = "linux")]

use crate::sample::*;
use plan_ls_tests::*;

/// Half a gigabyte of data and twenty seconds of processor time, for an unoptimised build.
fn capped(story: &Story, arguments: &str) -> Outcome {
    let script = format!("ulimit -d 500000; ulimit -t 20; exec \"$0\" {arguments}");
    Running::start(story.command("sh").args(["-c", &script]).arg(binary())).finish()
}

/// A file of ten gigabytes that takes no room.
fn huge(story: &Story, name: &str) {
    story.write(name, "words\n".repeat(10_000));
    std::fs::File::options().write(true).open(story.path(name)).unwrap().set_len(10 << 30).unwrap();
}

#[test]
fn a_huge_plan_message_or_config_is_refused() {
    let story = Story::new(PROJECT);
    huge(&story, "plan.md");
    huge(&story, "../plan.md");
    story.write("../task.txt", "word ".repeat(300_000));

    for arguments in
        ["apply plan.md", "apply ../plan.md", "plan - < ../task.txt", "plan - < plan.md"]
    {
        assert_has!(capped(&story, arguments).exits(1).stderr, " MB");
    }
    huge(&story, "../config/config.toml");
    assert_has!(capped(&story, "plan Look").exits(1).stderr, " KB");
}

#[test]
fn the_model_is_refused_a_huge_file_plan_pattern_or_nesting() {
    let story = Story::new(PROJECT);
    huge(&story, "huge.rs");
    let nested = format!(r#"{{"path": {}}}"#, "[".repeat(100_000));
    let calls = read("huge.rs")
        .and(write_plan(&"Long. ".repeat(400_000)))
        .and(grep("((a{1000}){1000}){1000}"))
        .and(glob(&"{a,".repeat(5_000)))
        .and(raw_call("read_file", &nested))
        .and(grep("greeting"));
    story.configure("providers.scripted.context_tokens = 10_000_000");
    story.model.will([calls, done(), done()]);

    capped(&story, "plan Look").exits(0);

    let results = story.model.results();
    for (result, why) in results.iter().zip([
        "64 MB",
        "2 MB",
        "pattern",
        "glob",
        "Invalid arguments",
        "src/greet.rs",
    ]) {
        assert_has!(result, why);
    }
}

#[test]
fn a_deeply_nested_plan_opens_whole() {
    let story = Story::new(PROJECT);
    let lists: String = (0..500).map(|depth| format!("{}- Step\n", "  ".repeat(depth))).collect();
    let plan = format!("{PLAN}\n{lists}\n{} Deep\n\n{}\n", ">".repeat(20_000), "[*".repeat(20_000));
    story.write("plan.md", &plan);
    story.model.will(build());

    assert_eq!(capped(&story, "show plan.md").exits(0).stdout, plan);
}
