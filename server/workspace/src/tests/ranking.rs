//! Each signal puts a file before one that would otherwise win.

use std::time::Duration;

use super::*;

fn ranked(description: &str, query: &str) -> Vec<String> {
    let fixture = Fixture::new(description);
    let view = fixture.view();
    view.search(query, 5, None).iter().map(|hit| view.name(&hit.path)).collect()
}

#[test]
fn identifiers_are_split_and_words_match_in_their_other_forms() {
    let files = "=== a.go\nparseHTTPHeader()\n=== b.rs\nretry_count\n=== c.ts (open)\nCACHE_SIZE\n=== d.svg\nretry\n";
    assert_eq!(ranked(files, "http headers"), ["a.go"]);
    assert_eq!(ranked(files, "the retries"), ["b.rs"]);
    assert_eq!(ranked(files, "caching"), ["c.ts"]);
    for nothing in ["", "the", "absent", "\u{0}…"] {
        assert_eq!(ranked(files, nothing), [""; 0]);
    }
}

#[test]
fn code_comes_before_its_tests_and_docs() {
    let files =
        "=== a.md\ntoken\n=== a_test.go\ntoken\n=== tests/a.go\ntoken\n=== z/latest.go\ntoken\n";
    assert_eq!(ranked(files, "token"), ["z/latest.go", "a_test.go", "tests/a.go", "a.md"]);
}

#[test]
fn the_definition_comes_before_its_users() {
    let files = "=== a.rs\nload_user(); load_user();\n=== b.rs\nfn load_user() { other(); }\n";
    assert_eq!(ranked(files, "`load_user` fails"), ["b.rs", "a.rs"]);
}

#[test]
fn a_file_that_is_named_comes_first() {
    let files = "=== db/net/pool.py\ntimeout\n=== net/db/pool.py\ntimeout\n";
    assert_eq!(ranked(files, "timeout in the net db pool")[0], "db/net/pool.py");
    assert_eq!(ranked(files, "timeout at /srv/net/db/pool.py:12")[0], "net/db/pool.py");
    assert_eq!(ranked(files, "timeout in db.pool.Pool")[0], "net/db/pool.py");
}

#[test]
fn a_quoted_message_finds_the_file_that_prints_it() {
    let files = "=== a.js\nlock; taken; already; index\n=== b.js\n'index lock already taken'\n";
    assert_eq!(ranked(files, "Error: index lock already taken"), ["b.js", "a.js"]);
}

#[test]
fn a_hit_gives_its_best_lines() {
    let fixture = Fixture::new(
        "=== a.py\ndef a():\n    cookie\ndef b():\n    pass\ndef c():\n    expire(cookie)\n",
    );
    let view = fixture.view();
    assert_eq!(view.search("expired cookies", usize::MAX, Some(Duration::MAX))[0].lines, [6, 2]);
}

#[test]
fn a_spent_budget_ranks_the_files_nearest_the_top() {
    let fixture = Fixture::new("=== a/deep/er.py\ntoken\n=== top.py\ntoken\n");
    (0..2000).for_each(|n| fixture.write(&format!("b/{n}.py"), "filler"));
    let view = fixture.view();
    assert_eq!(view.search("token", 5, None).len(), 2);
    let hurried = view.search("token", 5, Some(Duration::ZERO));
    assert_eq!(hurried.iter().map(|hit| view.name(&hit.path)).collect::<Vec<_>>(), ["top.py"]);
}

#[test]
fn words_that_stand_together_as_in_the_title_count_for_more() {
    let fixture = Fixture::new("=== a.rs\n// mode of an import\n=== b.rs\n// of an import mode\n");
    let hits = fixture.view().search("wrong under --import-mode", 2, None);
    assert!(hits[0].path.ends_with("b.rs") && hits[0].score > hits[1].score);
}

#[test]
fn what_a_task_says_first_counts_for_more_than_what_it_pastes_last() {
    let files = "=== a.py\nlinux\n=== b.py\nlease\n";
    let task = format!("Broken\nThe lease ends.\n{}linux, linux", "and so on\n".repeat(80));
    assert_eq!(ranked(files, &task), ["b.py", "a.py"]);
}

#[test]
fn words_in_backquotes_are_stressed_but_not_those_in_a_fence() {
    let files = "=== a.py\nqueue\n=== b.py\nlease\n";
    for quoted in ["`lease`", "``lease``", "`a lease`"] {
        assert_eq!(ranked(files, &format!("Broken\nThe queue and {quoted}"))[0], "b.py");
    }
    for plain in ["`a` lease `b`", "``a`` lease ``b``", "`lease", "\n```lease\n```"] {
        assert_eq!(ranked(files, &format!("Broken\nThe queue and {plain}"))[0], "a.py");
    }
}

#[test]
fn a_definition_whose_name_and_body_match_beats_two_that_share_the_words() {
    let file = |first, second| format!("def renew():\n    {first}\ndef close():\n    {second}\n");
    let files = format!("=== a.py\n{}=== b.py\n{}", file("other", "lease"), file("lease", "other"));
    assert_eq!(ranked(&files, "leases are not renewed"), ["b.py", "a.py"]);
}

#[test]
fn a_long_class_is_cut_into_members_that_keep_their_comments() {
    let members: String =
        (0..20).map(|n| format!("    /// Of {n}.\n    fn get{n}() {{\n    }}\n\n")).collect();
    let fixture = Fixture::new(&format!("=== a.rs\nuse b;\n\nimpl Store {{\n{members}}}\n"));
    let view = fixture.view();
    let mut quote = view.quote(&view.root().join("a.rs")).unwrap();

    let lines = quote.around(9).unwrap();
    assert!(!quote.add(lines.clone(), &mut 20));
    assert!(quote.add(lines, &mut 100));

    assert_eq!(
        quote.excerpt().text,
        "…\n3|impl Store {\n…\n8|    /// Of 1.\n9|    fn get1() {\n10|    }\n…\n"
    );
}

#[test]
fn code_that_does_a_thing_comes_before_a_comment_that_tells_of_it() {
    let files = "=== a.py\ndef run():\n    # lease renew\n=== b.py\ndef run():\n    lease(renew)\n";
    assert_eq!(ranked(files, "renew a lease"), ["b.py", "a.py"]);
}

#[test]
fn a_test_that_matches_speaks_for_its_module() {
    let files = "=== a.go\nlease\n=== b.go\nlease\n=== b_test.go\nlease\n";
    assert_eq!(ranked(files, "lease"), ["b.go", "a.go", "b_test.go"]);
}

#[test]
fn tests_count_for_more_if_the_first_sentence_is_about_them() {
    let files = "=== a.go\nlease(timer)\n=== b_test.go\nlease(flaky, timer)\n";
    let more = "It has been so for a week or two, and on most of the machines that we have tried.";
    assert_eq!(
        ranked(files, &format!("The test of the lease has a flaky timer. {more}"))[0],
        "b_test.go"
    );
    assert_eq!(
        ranked(files, &format!("The lease has a flaky timer. {more} Add a test."))[0],
        "a.go"
    );
}

#[test]
fn a_member_of_the_class_in_the_title_comes_before_its_namesake() {
    let class = |name| {
        format!("class {name}:\n{}    def renew():\n        pass\n", "    x = 1\n".repeat(40))
    };
    let files = format!(
        "=== a.py\n{}class Lease: pass\n=== b.py\n{}class Lock: pass\n",
        class("Lock"),
        class("Lease")
    );
    assert_eq!(ranked(&files, "A Lease does not renew"), ["b.py", "a.py"]);
}

#[test]
fn an_issues_form_counts_for_little() {
    let files = "=== a.py\nqueue\n=== b.py\nlease\n";
    for form in [
        "### queue",
        "<!-- a\nqueue -->",
        "- [x] queue",
        "**queue**",
        "queue 1.2.3",
        "https://a.example/queue",
    ] {
        for end in ["\n", "\r\n"] {
            assert_eq!(
                ranked(files, &format!("Broken{end}{form}{end}The lease"))[0],
                "b.py",
                "{form}"
            );
        }
    }
}

#[test]
fn words_match_with_a_doubled_letter_or_joined() {
    let files = "=== a.py\nskipped\n=== b.py\ndryrun\n=== c.py\nparser\n";
    assert_eq!(ranked(files, "skip"), ["a.py"]);
    assert_eq!(ranked(files, "--dry-run"), ["b.py"]);
    assert_eq!(ranked(files, "parsing"), ["c.py"]);
}

#[test]
fn the_words_of_a_quoted_message_are_no_names() {
    let fixture = Fixture::new("=== a.py\n");
    let names =
        fixture.view().names_in("Put `name` in `Could not save`, and call `with save_all`.");
    assert_eq!(names, ["name", "save_all"]);
}
