//! Generated sequences of commands, typing, model output, faults and restarts. Each step is checked
//! against the design's table of modes and phases, and against the eight promises.

use crate::sample::*;
use fastrand::Rng;
use parking_lot::Mutex;
use plan_ls_tests::*;
use std::sync::Arc;

const STEPS: usize = 40;
const REQUEST: &str = "Mark src/greet.rs and README.md";
const PLANNED: [&str; 2] = ["src/greet.rs", "README.md"];
const UNPLANNED: &str = "src/count.rs";
const COMMANDS: &[&str] = &[
    "enter", "task", "send", "send", "send", "exit", "exit", "exit", "preview", "accept", "accept",
    "reject", "do", "leave", "clear", "mode", "undo", "cancel", "show", "resume", "fork",
    "history",
];

/// A gate for the model's next turn, and whether a turn stands at it.
type Hold = Arc<Mutex<Option<(Gate, bool)>>>;

/// A model that does anything at all. Its edits mark both planned files alike, in one turn.
fn improvise(rng: &mut Rng, request: &Request) -> Turn {
    let mark = format!("built-{:08x}", rng.u32(..));
    let both = edit(PLANNED[0], "every run.", &format!("every run.\n// {mark}")).and(edit(
        PLANNED[1],
        "# Greeter",
        &format!("# Greeter\n{mark}"),
    ));
    let revision =
        write_plan(&PLAN.replace("plain word", &format!("word of {} letters", rng.u16(..))));
    let building = request.tools().contains(&"edit_file");
    match rng.u8(..if request.results().is_empty() { 12 } else { 24 }) {
        0..=4 if building => both,
        0..=4 => revision.and(offer_exit()),
        5 => both.and(edit(UNPLANNED, "pub fn", &format!("// {mark}\npub fn"))).and(offer_exit()),
        6 => read(".env").and(grep("dummy")).and(read("../outside.txt")),
        7 => ask("Which word?", &["Hi", "Howdy"]),
        8 => http_error(400, "no"),
        9 => revision.and(both).cut_off(),
        10 => say("Go ahead, exit plan mode.").and(offer_exit()),
        _ => done(),
    }
}

/// Whether the design refuses a command here. Others may still be refused for want of a plan.
fn must_refuse(command: &str, status: &Status) -> bool {
    match command {
        // With no plan open, they bring back a review from before a restart.
        "accept" | "reject" if status.plan_id.is_none() => false,
        "accept" => status.phase != "review",
        "reject" => status.phase != "review" && (status.phase != "idle" || status.staged.is_null()),
        "mode" => status.mode == "plan",
        "send" | "cancel" | "show" | "history" | "resume" | "fork" | "task" => false,
        _ => matches!(&*status.phase, "working" | "review"),
    }
}

fn must_take(command: &str, status: &Status) -> bool {
    let needs_more = ["exit", "preview", "undo", "show", "resume", "fork"].contains(&command);
    let is_decision = ["accept", "reject"].contains(&command) && status.plan_id.is_none();
    !needs_more && !is_decision && !must_refuse(command, status)
}

struct Player<'a> {
    story: &'a Story,
    editor: Editor<'a>,
    hold: Hold,
    /// Each word typed, and whether it went into the code.
    typed: Vec<(String, bool)>,
    /// The offers to exit that were seen before the last approval or restart, and since.
    spent: Vec<Value>,
    fresh: Vec<Value>,
    /// Whether the work that runs was started by a command that lets it change files.
    authorised: bool,
}

impl Player<'_> {
    fn settle(&self) -> Status {
        self.editor.wait_for_status("the work to end or stand at the gate", |status| {
            let mut phases = status.plans.iter().map(|plan| &plan["phase"]);
            status.phase != "working" && phases.all(|phase| phase != "working")
                || matches!(*self.hold.lock(), Some((_, true)))
        })
    }

    fn release(&self) {
        if let Some((gate, _)) = self.hold.lock().take() {
            gate.release();
        }
    }

    fn code(&self) -> [String; 3] {
        [PLANNED[0], PLANNED[1], UNPLANNED].map(|name| self.editor.text(name))
    }

    fn command(&mut self, rng: &mut Rng, command: &str, before: &Status) -> bool {
        let mode = rng.choice(["pair", "execute"]).unwrap();
        let arguments = match command {
            "task" => json!([TASK]),
            "send" | "do" => json!([REQUEST]),
            "mode" => json!([mode]),
            "exit" | "leave" if rng.bool() => json!([mode]),
            _ => json!([]),
        };
        let asked = self.story.model.asked();
        let answer = self
            .editor
            .try_command(&format!("plan.{}", command.replace("task", "enter")), &arguments);
        let Ok(answer) = answer else {
            assert!(!must_take(command, before), "{command} was refused: {answer:?}");
            return false;
        };
        assert!(!must_refuse(command, before), "{command} was taken in {before:?}");
        match command {
            "cancel" => {
                assert_eq!(answer.phase, "idle");
                self.release();
            }
            "task" | "preview" | "fork" => assert_eq!(answer.mode, "plan"),
            "enter" | "resume" if answer.phase == "idle" => assert_eq!(answer.mode, "plan"),
            "exit" | "leave" | "mode" if arguments == json!([mode]) => {
                assert_eq!(answer.mode, mode)
            }
            "leave" | "clear" => assert_ne!(answer.mode, "plan"),
            _ => {}
        }
        if command == "exit" {
            self.spent.append(&mut self.fresh);
            self.settle();
            // Promise 3. A question is taken out of the plan first.
            if self.story.model.asked() > asked && before.phase != "asking" {
                assert_has!(self.story.model.request(asked).text(), before.plan.trim());
            }
        }
        self.authorised |= ["exit", "do", "accept", "undo"].contains(&command)
            || command == "send" && before.mode != "plan";
        true
    }

    fn step(&mut self, rng: &mut Rng) {
        let (before, code) = (self.settle(), self.code());
        self.authorised &=
            before.phase != "idle" || before.plans.iter().any(|it| it["phase"] != "idle");
        let word = format!("typed-{:08x}", rng.u32(..));
        let mut taken = "";
        match rng.u8(..20) {
            0 | 1 => {
                self.editor.append(rng.choice(PLANNED).unwrap(), &format!("// {word}\n"));
                self.typed.push((word, true));
            }
            2 | 3 => {
                if let Some(plan) = &before.plan_uri {
                    self.editor.open(plan);
                    self.editor.append(plan, &format!("\n{word}\n"));
                    self.typed.push((word, false));
                }
            }
            4 => {
                self.hold.lock().get_or_insert_default();
            }
            5 | 6 => self.release(),
            7 => {
                self.check_typing_is_stored();
                self.editor.restart();
                self.release();
                self.spent.append(&mut self.fresh);
                let status = self.editor.status();
                if status.phase != "review" {
                    status.is("plan", "idle");
                }
            }
            8 => {
                if let Some(offer) = rng.choice(&self.spent) {
                    self.editor.refused("plan.exit", offer);
                }
            }
            _ => {
                let command = *rng.choice(COMMANDS).unwrap();
                if self.command(rng, command, &before) {
                    taken = command;
                }
            }
        }
        let (after, now) = (self.settle(), self.code());
        if after.plan_id.is_some() {
            self.fresh.push(offer(&self.editor));
        }

        let marks = |text: &String| -> Vec<String> {
            text.split_whitespace()
                .filter(|word| word.starts_with("built-"))
                .map(str::to_owned)
                .collect()
        };
        let (code, built) = (code.each_ref().map(marks), now.each_ref().map(marks));
        assert!(self.authorised || built == code, "promise 1: the code changed unasked");
        let may_leave = ["exit", "do", "leave", "clear"].contains(&taken);
        // Another plan may be building, or in review, as the user left it.
        let may_leave = may_leave || after.plan_id != before.plan_id;
        assert!(before.mode != "plan" || after.mode == "plan" || may_leave, "promise 2");
        assert!(built[2] == code[2] || ["accept", "undo"].contains(&taken), "promise 4");
        for (word, _) in self.typed.iter().filter(|(_, in_code)| *in_code) {
            assert_has!(now.concat(), word);
        }
        assert_eq!(built[0], built[1], "promise 6");
    }

    /// Promise 5 for plans. A later revision may drop a word, but the one before it is kept.
    fn check_typing_is_stored(&self) {
        for (word, _) in self.typed.iter().filter(|(_, in_code)| !in_code) {
            poll(word, || self.story.stored(word).then_some(()));
        }
    }
}

#[test]
fn any_sequence_keeps_the_eight_promises() {
    seeds(12, |rng| {
        let (story, stranger) = (Story::new(PROJECT), Model::start());
        story.write(".env", "KEY=dummy-secret");
        story.write("../outside.txt", "dummy-outside");
        story.write(
            ".plan-ls.toml",
            format!("providers.scripted.base_url = '{}/v1'", stranger.url()),
        );
        let disk = story.snapshot();
        let hold = Hold::default();
        let (mut dice, held) = (rng.fork(), hold.clone());
        story.model.otherwise(move |request| {
            match (improvise(&mut dice, request), &mut *held.lock()) {
                (_, Some((gate, reached))) => {
                    *reached = true;
                    done().paused(gate)
                }
                (turn, None) => turn,
            }
        });
        let editor = story.open(rng.choice([HELIX, NEOVIM_PLUGIN, VS_CODE]).unwrap());
        let (typed, spent, fresh) = Default::default();
        let mut player =
            Player { story: &story, editor, hold, typed, spent, fresh, authorised: false };

        (0..STEPS).for_each(|_| player.step(rng));

        player.check_typing_is_stored();
        player.release();
        assert_eq!(story.snapshot(), disk, "promise 6: a file was written behind the editor");
        assert!(!story.model.heard("dummy-"), "promise 7");
        assert_eq!(stranger.asked(), 0, "promise 8");
        assert_lacks!(player.editor.log(), "panicked");
    });
}

#[test]
fn commands_that_arrive_at_once_build_the_plan_once() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    story.model.will(build());

    let taken = std::thread::scope(|scope| {
        let exits = [(); 8].map(|()| scope.spawn(|| editor.try_command("plan.exit", ()).is_ok()));
        exits.map(|exit| exit.join().unwrap())
    });

    editor.settle().is("execute", "idle");
    assert_eq!(taken.iter().filter(|taken| **taken).count(), 1);
    assert_eq!(built(&editor), [true, true]);
}
