//! Which of a plan's words are commands, and the record of their results.

use plan::{Expects, parse, record_results};

const START: &str =
    "# T\n\n## Steps\n\n1. Edit `a.rs`, then `cargo fix --all`.\n\n## Verification\n\n";

fn lines(verification: &str) -> Vec<String> {
    parse(&format!("{START}{verification}")).commands().into_iter().map(|it| it.line).collect()
}

#[test]
fn commands_are_told_from_names_and_output() {
    let found = lines(
        "- `cargo test` passes, and prints `test result: ok`.\n\
         - `greeting` in `src/a.rs` returns `hello world` with `--loud`.\n\
         - Run `mytool --check a`, then `pytest` and `./check.sh`.\n\
         - Do not run `make deploy`, ~~`make old`~~ or `cargo run <file>`.\n\
         - `cargo test && RUST_LOG=1 cargo doc`; `cd web && npm test`\n\
         >> try `npm audit`\n",
    );
    let wanted = [
        "cargo test",
        "mytool --check a",
        "pytest",
        "./check.sh",
        "RUST_LOG=1 cargo doc",
        "cd web && npm test",
    ];
    assert_eq!(found, wanted);
}

#[test]
fn blocks_give_their_commands_but_not_their_output() {
    assert_eq!(lines("```console\n$ mytool go\nmake believe\n```\n"), ["mytool go"]);
    assert_eq!(lines("```sh\n# first\ncd web\nnpm test # green\n```\n"), ["cd web && npm test"]);
    assert_eq!(lines("    go test ./...\n    ok all is well\n"), ["go test ./..."]);
    assert!(lines("```python\ntest = run(1)\n```\n").is_empty());
}

#[test]
fn a_command_may_be_expected_to_fail() {
    for (item, expects) in [
        ("`cargo test` has no failures", Expects::Code(0)),
        ("`cargo test` fails before the change", Expects::Code(0)),
        ("`grep -r old src` finds nothing", Expects::Code(1)),
        ("`./app --bad` exits with code 2", Expects::Code(2)),
        ("`./app --bad` should fail", Expects::Failure),
    ] {
        assert_eq!(parse(&format!("{START}- {item}\n")).commands()[0].expects, expects, "{item}");
    }
}

#[test]
fn a_record_replaces_the_last_and_changes_nothing_else() {
    let text = format!("{START}- `sh t/run.sh`\n\n## Notes\n\nNone.\n");
    let once =
        record_results(&text, &["failed: `sh t/run.sh`".into(), "passed: `make x`".into()], "noon");
    let twice = record_results(&once, &["passed: `sh t/run.sh`".into()], "night");
    let record = "\n\n> Last verified night:\n> - passed: `sh t/run.sh`\n\n## Notes";
    assert_eq!(twice, text.replace("\n\n## Notes", record));
    let (before, after) = (parse(&text), parse(&once));
    assert_eq!((before.commands(), before.files()), (after.commands(), after.files()));
    assert_eq!(before.steps[0].fingerprint, after.steps[0].fingerprint);
}
