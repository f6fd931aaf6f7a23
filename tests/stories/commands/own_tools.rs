//! A project's own tools work with no activation, and on the changed code.

use super::*;

/// What a command says, with `Hello` changed to `Ahoy` in the buffer of a file.
fn with_edit(story: &Story, file: &str, command: &str) -> String {
    story.configure(&format!("plan.allow_commands = ['{command}']"));
    let editor = story.open(VS_CODE);
    editor.replace(file, "Hello", "Ahoy");
    told(story, &editor, &[command]).remove(0)
}

/// An environment with the workspace's `lib` as an editable install, and a script that prints from it.
fn install_python(story: &Story, environment: &str) {
    story.write("lib/greeting.py", "WORD = 'Hello'\n");
    story.shell(&format!(
        r#"/usr/bin/python3 -m venv --without-pip {environment}; own=$(cd {environment}; pwd)
        echo "$PWD/lib" > "$(echo $own/lib/*/site-packages)/greeting.pth"
        printf '#!%s/bin/python\nimport greeting; print(greeting.WORD)\n' "$own" > $own/bin/greet
        chmod +x $own/bin/greet"#
    ));
}

#[test]
#[ignore = "needs bwrap and python3"]
fn an_editable_install_in_an_unactivated_environment_runs_the_change() {
    let story = project("");
    install_python(&story, ".venv");
    assert_has!(with_edit(&story, "lib/greeting.py", "greet"), "Ahoy");
}

#[test]
#[ignore = "needs bwrap and python3"]
fn so_does_one_in_an_environment_that_is_linked_from_elsewhere() {
    let story = project("");
    install_python(&story, "../home/environments/app");
    story.link(".venv", story.home.join("environments/app"));
    assert_has!(with_edit(&story, "lib/greeting.py", "greet"), "Ahoy");
}

#[test]
#[ignore = "needs bwrap"]
fn an_interpreter_is_followed_but_no_other_link_of_the_repositorys() {
    let story = project("");
    story.add("//- .venv/pyvenv.cfg\n//- ../elsewhere/lib/python3/os.py\nthe library\n//- ../private/lib/notes\nswordfish\n//- ../private/bin/python\n");
    let [library, notes] =
        ["../elsewhere/lib/python3/os.py", "../private/lib/notes"].map(|it| story.path(it));
    let script = format!("#!/bin/sh\ncat {} {}", library.display(), notes.display());
    story.write("../elsewhere/bin/python3", script);
    story.shell(r#"cd ..; chmod +x elsewhere/bin/python3; mkdir -p workspace/.venv/bin workspace/node_modules/.bin
        ln -s "$PWD/elsewhere/bin/python3" workspace/.venv/bin/python
        ln -s "$PWD/private/bin/python" workspace/node_modules/.bin/python"#);
    assert_has!(with_edit(&story, "src/greet.rs", "python"), "the library");
    assert!(!story.model.heard("swordfish"));
}

#[test]
#[ignore = "needs bwrap"]
fn a_packages_program_reads_the_change_through_a_workspace_link() {
    let story = project("");
    story.write(
        "node_modules/tool/cli",
        "#!/bin/sh\ncat node_modules/own/greet.rs; mkdir node_modules/.cache",
    );
    story.shell("cd node_modules; chmod +x tool/cli; mkdir .bin; ln -s ../tool/cli .bin/tool; ln -s ../src own");
    let said = with_edit(&story, "src/greet.rs", "tool");
    assert_has!(said, "Exit code 0");
    assert_has!(said, "Ahoy");
    assert!(!story.exists("node_modules/.cache"));
}

#[test]
#[ignore = "needs bwrap and git"]
fn git_knows_the_names_and_the_change_but_no_secret() {
    let story = project(
        "set -e; git rev-parse --show-toplevel --abbrev-ref HEAD; git ls-files; git describe; eval $1
        git cat-file --batch-all-objects --batch | grep -a 'ordf[i]s' || git config --list",
    );
    story.add("//- .env\nA=swordfish\n//- old\nswordfish\n");
    story.shell(
        "git init -qb topic; git add -A; git commit -qm swordfish; git tag v1.2; git rm -q old
        git commit -qm Next; git remote add origin https://me:swordfish@host.invalid",
    );
    let said = with_edit(&story, "src/greet.rs", r#"sh check.sh "git diff""#);
    assert_has!(
        said,
        format!("{}\ntopic\nREADME.md\ncheck.sh\nsrc/count.rs", story.root.display())
    );
    assert_has!(said, "v1.2\n");
    assert_has!(said, "+    format!(\"Ahoy");
    assert_has!(said, "core.bare");
    assert!(!story.model.heard("swordfish"));
}

#[test]
#[ignore = "needs bwrap"]
fn a_command_cannot_pass_itself_off_as_never_started() {
    let story = project("echo 'bwrap: no sandbox'; exit 1");
    let editor = allowed(&story, VS_CODE);
    story.model.will([first_step()]);
    story.model.otherwise(|_| done());
    assert_eq!(editor.run("plan.exit", ()).verdicts(), ["failed"]);
}
