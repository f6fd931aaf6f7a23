//! Which text counts as a token.

use crate::{mask, unmask};

#[test]
fn each_format_is_masked_whole_and_restored() {
    let body = "Ab1".repeat(30);
    let starts = "ghp_ github_pat_ glpat- sk- sk-ant-api03- sk-proj- hf_ AIza xoxb-1- sk_live_ npm_ \
        pypi-Ag eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.";
    let tokens = starts.split_whitespace().map(|start| format!("{start}{body}"));
    for token in tokens.chain([format!("AKIA{}", "A1".repeat(8))]) {
        for (before, after) in [("", ""), ("key = \"", "\";\r\n"), ("-", " é"), ("a\\n", "\\n")] {
            let text = format!("{before}{token}{after}");
            let masked = mask(&text);
            let middle = masked.strip_prefix(before).and_then(|it| it.strip_suffix(after)).unwrap();
            assert!(middle.starts_with("MASKED_TOKEN_") && middle.len() == 21, "{masked}");
            assert_eq!(unmask(&text, &masked).unwrap(), text);
        }
    }
}

#[test]
fn ordinary_code_is_left_alone() {
    let code = "task-0123456789abcdef0123456789abcdef .sk-folding-cube-container ghp_short \
        npm_config_registry secret_access_key = os.environ['KEY'] MASKED_TOKEN_0123abcd";
    assert_eq!(mask(code), code);
    assert_eq!(unmask(code, code).unwrap(), code);
}

#[test]
fn a_token_that_is_known_by_its_name_cannot_be_parted_from_it() {
    let text = format!("aws_secret_access_key = {}\n", "Ab1/".repeat(10));
    let masked = mask(&text);
    assert!(masked.starts_with("aws_secret_access_key = MASKED"));
    assert!(unmask(&text, &masked.replace("aws_secret", "aws")).is_err());
    assert_eq!(unmask(&text, &masked.replace("aws_", "")).unwrap(), text.replace("aws_", ""));
}
