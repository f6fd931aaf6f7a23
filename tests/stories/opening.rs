//! What the first request of a plan, and of a build, holds of the code.

use crate::sample::*;
use plan_ls_tests::*;

/// Definitions that no task is about, enough that a file is not given whole.
fn filler(name: &str) -> String {
    (0..150)
        .map(|n| format!("def {name}_{n}(value):\n    return value + {n}  # padding\n\n"))
        .collect()
}

fn shop() -> Story {
    let story = Story::new("");
    let steps: String = (0..60).map(|n| format!("    amount += {n}\n")).collect();
    let total = format!(
        "# Sums it.\n@cached\ndef cart_total(cart):\n    amount = discount(cart)\n{steps}    return amount\n\n"
    );
    story.write("shop/cart.py", format!("import decimal\n\n{}{total}{}", filler("a"), filler("b")));
    story.write("shop/tax.py", format!("{}def levy():\n    return cart_total(0)\n", filler("c")));
    let test = "def test_discount():\n    assert cart_total(discounted) == 9\n\n";
    story.write("tests/test_cart.py", format!("{}{test}{}", filler("test_d"), filler("test_e")));
    story
}

fn opening_of(story: &Story, task: &str) -> String {
    story.model.will([done()]);
    story.open(HELIX).run("plan.enter", [task]);
    story.model.request(0).text()
}

/// Research makes these calls, and then writes these steps.
fn build_opening(story: &Story, research: Turn, steps: &str) -> String {
    let plan = format!("# Change\n\n## Steps\n{steps}\n");
    story.model.will([research, write_plan(&plan)]);
    story.model.otherwise(|_| done());
    let editor = story.open(HELIX);
    editor.run("plan.enter", ["Tidy up"]);
    let first = story.model.asked();
    editor.run("plan.exit", ());
    story.model.request(first).text()
}

#[test]
fn research_starts_with_the_whole_definition_and_its_test() {
    let opening = opening_of(&shop(), "The discount is missing from the total of a cart");

    for part in [
        "|# Sums it.",
        "|@cached",
        "|def cart_total(cart):",
        "|    return amount",
        "|def test_discount",
    ] {
        assert_has!(opening, part);
    }
    assert_lacks!(opening, "padding");
}

#[test]
fn a_file_that_the_task_names_comes_first_whatever_its_words() {
    let story = shop();
    story.write("data/rates.csv", "north,7\n");

    let opening = opening_of(&story, "The cart total ignores the discount in `data/rates.csv`.");

    assert_has!(opening, "===\ndata/rates.csv\nshop/cart.py");
    assert_has!(opening, "1|north,7");
}

#[test]
fn a_named_line_brings_its_definition() {
    assert_has!(opening_of(&shop(), "Simplify tax.py:101"), "100|def c_33(value):\n101|");
}

#[test]
fn a_named_symbol_brings_its_uses() {
    assert_has!(
        opening_of(&shop(), "Rename cart_total"),
        "shop/tax.py\n452|    return cart_total(0)"
    );
}

#[test]
fn little_is_quoted_when_nothing_stands_out() {
    let opening = opening_of(&shop(), "Why the padding?");

    assert!((1..10).contains(&opening.matches("# padding").count()), "{opening}");
}

#[test]
fn a_named_secret_file_is_not_quoted() {
    let story = shop();
    story.write("deploy/.env.local", "KEY=dummy-secret\n");

    assert_lacks!(opening_of(&story, "Read the key from deploy/.env.local"), "dummy-secret");
}

#[test]
fn a_build_starts_with_the_definitions_to_change_and_not_their_files() {
    let steps = "1. `shop/cart.py`: round in `cart_total`, as `levy` does.\n2. `tests/test_cart.py`: test the discount.";

    let opening = build_opening(&shop(), read("shop/cart.py").and(read("shop/tax.py")), steps);

    for part in [
        "1|import decimal",
        "|def cart_total",
        "|    return amount",
        "|def test_discount",
        "|def levy",
    ] {
        assert_has!(opening, part);
    }
    assert!(opening.matches("# padding").count() < 5, "{opening}");
}

#[test]
fn a_build_starts_with_every_hit_of_a_rename() {
    let listed = "`shop/cart.py`, `shop/tax.py`, `shop/more.py`, `tests/test_cart.py`";
    for files in [listed, "`**/*.py`", "`shop/`, `tests/`"] {
        let story = shop();
        story.write("shop/more.py", format!("{}LAST = cart_total\n", filler("f")));
        let steps = format!("1. {files}: rename `cart_total` to `total_of`.");

        let opening = build_opening(&story, glob("*.py"), &steps);

        for hit in [
            "|def cart_total",
            "|    return cart_total(0)",
            "|LAST = cart_total",
            "assert cart_total(",
        ] {
            assert_has!(opening, hit);
        }
        assert_lacks!(opening, "padding");
    }
}

#[test]
fn a_file_that_only_moves_is_not_quoted_but_its_users_are() {
    let story = shop();
    story.write("shop/till.py", format!("{}from shop.tax import levy\n", filler("g")));
    let steps = "1. `shop/tax.py` → `shop/duty.py`: move it.\n2. `shop/till.py`: follow.";

    let opening = build_opening(&story, read("shop/tax.py"), steps);

    assert_has!(opening, "451|from shop.tax import levy");
    assert_lacks!(opening, "def c_");
}

#[test]
fn a_build_is_given_what_research_picked_out() {
    let research = read("shop/tax.py").with("offset", 4).with("limit", 2).and(grep("def b_7\\("));

    let opening = build_opening(&shop(), research, "1. `shop/cart.py`: round in `cart_total`.");

    assert_has!(opening, "4|def c_1(value):");
    assert_has!(opening, "|def b_7(value):");
}

#[test]
fn what_research_concluded_outlasts_a_note_that_adds_a_step() {
    let story = shop();
    let plan = "# Change\n\n## Steps\n1. `shop/new.py`: create it.\n";
    let longer = format!("{plan}2. `shop/more.py`: create it.\n");
    story.model.will([
        write_plan(plan),
        say("Totals are cached."),
        write_plan(&longer),
        say("Added step 2."),
    ]);
    story.model.otherwise(|_| done());
    let editor = story.open(HELIX);
    editor.run("plan.enter", ["Tidy up"]);
    editor.run("plan.send", ["One more"]);
    editor.run("plan.exit", ());

    assert_has!(story.model.request(4).text(), "Totals are cached.\n\nAdded step 2.");
}

#[test]
fn a_build_is_told_what_research_and_its_sub_agents_found() {
    let story = shop();
    story.model.will([
        say("Only `levy` calls it.").and(call("explore", json!({"task": "Look at caching"}))),
        say("Totals are cached for a day."),
        write_plan("# Change\n\n## Steps\n1. `shop/new.py`: create it.\n"),
        say("Ready."),
    ]);
    story.model.otherwise(|_| done());
    let editor = story.open(HELIX);
    editor.run("plan.enter", ["Tidy up"]);
    editor.run("plan.exit", ());

    let opening = story.model.request(4).text();
    assert_has!(opening, "Only `levy` calls it.");
    assert_has!(opening, "Totals are cached for a day.");
}

#[test]
fn a_build_starts_with_the_helpers_that_research_read_and_a_types_short_impl() {
    let story = shop();
    let filler = "fn padding() {}\n".repeat(500);
    let helpers = "fn round() {\n    1\n}\nfn unread() {\n    2\n}\n";
    let rate = "struct Rate;\nimpl Default for Rate {\n    fn default() {\n        3\n    }\n}\n";
    let total = "fn total() {\n    round(unread())\n}\n";
    story.write("a.rs", format!("{filler}{helpers}{rate}{total}"));

    let research = read("a.rs").with("limit", 503);
    let opening = build_opening(&story, research, "1. `a.rs`: use a `Rate` in `total`.");

    assert_has!(opening, "|    1\n");
    assert_has!(opening, "|        3\n");
    assert_lacks!(opening, "|    2\n");
}

#[test]
fn the_likeliest_file_is_given_whole_if_little_of_it_would_be_left_out() {
    let story = shop();
    let rest = "OTHER = 'padding'\n".repeat(120);
    story.write("shop/coupon.py", format!("def redeem(coupon):\n    return coupon.expiry\n{rest}"));

    assert_has!(
        opening_of(&story, "Coupons are redeemed after their expiry"),
        "shop/coupon.py, whole"
    );
}

#[test]
fn a_step_may_point_at_or_past_the_end_of_a_long_document() {
    let story = shop();
    story.write("guide.md", format!("{}The end.\n", "Some words of padding.\n".repeat(400)));

    let steps = "1. `guide.md`: add to `guide.md:401`, and to `guide.md:900`.";

    assert_has!(build_opening(&story, read("guide.md"), steps), "401|The end.");
}

#[test]
fn a_word_given_as_code_comes_with_the_strings_that_spell_it() {
    let story = shop();
    story.write("shop/rules.py", format!("{}KINDS = ['within']\n", filler("f")));
    story.write("guide.md", "Stay within bounds.\n");

    let opening = opening_of(&story, "The discount of a cart total should take `within`");

    assert_has!(opening, "in the workspace ===\nshop/rules.py\n451|KINDS = ['within']\n\n");
}

#[test]
fn a_word_of_a_quoted_message_brings_no_strings() {
    let story = shop();
    story.write("shop/rules.py", format!("{}KINDS = ['item']\n", filler("f")));

    assert_lacks!(opening_of(&story, "Make the error `Unknown item(s) in cart`"), "Every match");
}

#[test]
fn research_in_an_npm_package_starts_with_its_scripts() {
    let story = shop();
    let manifest =
        |name| format!("{{\n\"private\": true,\n\"scripts\": {{\n\"{name}\": \"tsc\"\n}}\n}}\n");
    story.write("package.json", manifest("outer"));
    story.write("web/package.json", manifest("inner"));
    story.write("web/src/coupon.ts", "export function redeem(coupon) {}\n");

    let opening = opening_of(&story, "Coupons are redeemed twice");

    assert_has!(opening, "4|\"inner\": \"tsc\"\n5|}");
    assert_lacks!(opening, "outer");
}

#[test]
fn research_in_a_cargo_workspace_starts_with_the_name_of_each_quoted_package() {
    let story = shop();
    for (folder, code) in [("coupon", "redeem_coupon"), ("till", "scan_coupon"), ("door", "open")] {
        let manifest = format!("[package]\nname = \"shop-{folder}\"\n\n[lib]\nname = \"short\"\n");
        story.write(format!("{folder}/Cargo.toml"), manifest);
        story.write(format!("{folder}/src/lib.rs"), format!("pub fn {code}() {{}}\n"));
    }

    let opening = opening_of(&story, "`scan_coupon` calls `redeem_coupon` twice");

    assert_has!(opening, "2|name = \"shop-coupon\"");
    assert_has!(opening, "2|name = \"shop-till\"");
    assert_lacks!(opening, "shop-door");
}

#[test]
fn a_number_is_no_name() {
    let story = shop();
    story.write("shop/fee.py", "LEAST = 0.001\n");
    story.model.otherwise(|_| done());
    let editor = story.open(HELIX);
    editor.run("plan.enter", ["Tidy up"]);

    editor.run("plan.send", ["Show a tiny fee as `<$0.001`."]);

    assert_lacks!(story.model.last().text(), "Every match");
}

#[test]
fn files_listed_in_braces_are_quoted_like_any_others() {
    let steps = "1. `shop/{cart,tax}.py`: round in `cart_total` and `levy`.";

    let opening = build_opening(&shop(), glob("*.py"), steps);

    assert_has!(opening, "|    amount += 59");
    assert_has!(opening, "451|def levy():\n452|    return cart_total(0)");
}

#[test]
fn a_build_that_adds_a_member_starts_with_its_type() {
    let story = shop();
    let class = "class Rate:\n    def __init__(self):\n        self.percent = 7\n\n";
    story.write("shop/rate.py", format!("{}{class}{}", filler("f"), filler("g")));

    let steps = "1. `shop/rate.py`: add `Rate.doubled`, and call it in `f_3`.";
    let opening = build_opening(&story, read("shop/tax.py"), steps);

    assert_has!(opening, "self.percent = 7");
    assert_lacks!(opening, "def g_70");
}

#[test]
fn a_later_message_comes_with_the_uses_of_its_names_once() {
    let story = shop();
    story.model.otherwise(|_| done());
    let editor = story.open(HELIX);
    editor.run("plan.enter", ["Tidy up"]);

    editor.run("plan.send", ["Also rename `Tax.levy` to `charge` in `shop` and `tests`."]);
    editor.run("plan.send", ["Keep `levy` public."]);

    let conversation = story.model.last().text();
    assert_has!(conversation, "shop/tax.py\n451|def levy():");
    assert_eq!(conversation.matches("Every match of").count(), 2);
}

#[test]
fn a_later_message_comes_with_entries_of_the_folder_that_it_names() {
    let story = shop();
    story.write("changelog/12.bugfix.rst", "Fixed the till.\n");
    story.model.otherwise(|_| done());
    let editor = story.open(HELIX);
    editor.run("plan.enter", ["Tidy up"]);
    assert_lacks!(story.model.last().text(), "12.bugfix.rst");

    editor.run("plan.send", ["Also add a changelog fragment."]);

    assert_has!(story.model.last().text(), "In changelog/ ===\nchangelog/12.bugfix.rst");
}

#[test]
fn a_plain_word_with_many_uses_brings_nothing() {
    let story = shop();
    story.write("shop/coin.py", "class Coin:\n    pass\n");
    story.write("shop/till.py", "paid = levy(Coin) + tip_of_the_day\n".repeat(150));

    let opening = opening_of(&story, "Round `levy` down to a `Coin`, like tip_of_the_day");

    assert_has!(opening, "Every file that holds tip_of_the_day");
    assert_eq!(opening.matches("Every file that holds").count(), 1);
}

#[test]
fn a_named_field_brings_its_uses_in_either_spelling() {
    for field in ["max_tries", "maxTries"] {
        let story = shop();
        story.write("shop/till.py", format!("{}print(settings.{field})\n", filler("f")));

        let opening = opening_of(&story, &format!("Let {field} be zero"));

        assert_has!(opening, format!("Every match of \\b({field})"));
    }
}

#[test]
fn a_crowded_top_folder_shows_all_but_its_source_files() {
    let story = Story::new("");
    (0..80).for_each(|n| story.write(format!("flag{n}.go"), "package flags\n"));
    ["Makefile", "go.mod", "go.sum", "next.js/a.txt"].iter().for_each(|name| story.write(name, ""));

    let opening = opening_of(&story, "Tidy up");

    assert_has!(opening, "without its 80 source files ===\nMakefile go.mod go.sum next.js/\n");
}

#[test]
fn a_build_gets_no_example_for_a_name_that_many_definitions_have() {
    let story = shop();
    let local = |n| format!("def case_{n}():\n    class Env:\n        pass\n\n");
    let cases: String = (0..4).map(local).collect();
    story.write("shop/cases.py", format!("{cases}class Purse:\n    pass\n"));

    let steps = "1. `shop/tax.py`: have `levy` take an `Env` and a `Purse`.";
    let opening = build_opening(&story, grep("case_0"), steps);

    assert_has!(opening, "class Purse:");
    assert_lacks!(opening, "class Env:");
}

#[test]
fn a_name_with_many_uses_comes_with_its_files_alone() {
    let story = shop();
    story.write("shop/till.py", "paid = cart_total(cart) + tip_of_the_day\n".repeat(150));
    story.model.otherwise(|_| done());
    let editor = story.open(HELIX);
    editor.run("plan.enter", ["Tidy up"]);

    editor.run("plan.send", ["Also rename `cart_total`."]);

    let files = "shop/cart.py shop/tax.py shop/till.py tests/test_cart.py";
    assert_has!(story.model.last().text(), &format!("holds cart_total ===\n{files}"));
}

#[test]
fn a_build_is_told_that_it_has_every_use_and_gets_the_imports_around_one() {
    let story = shop();
    let imports = "import abc\nimport decimal\nimport os\n\nimport requests\n";
    story.write("shop/till.py", format!("{imports}\n{}", filler("f")));
    let files = "`shop/till.py`, `shop/cart.py`, `shop/tax.py`, `tests/test_cart.py`";

    let opening = build_opening(&story, glob("*"), &format!("1. {files}: replace `decimal`."));

    assert_has!(
        opening,
        "every line that holds decimal ===\n1|import abc\n2|import decimal\n3|import os\n…"
    );
}
