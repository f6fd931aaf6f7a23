//! A source file with its private keys overwritten, so that a command can still compile it.

use std::path::Path;

use regex::regex;

use crate::language::is_code;
use crate::secret::holds_private_key;

/// It means nothing in a string or a comment, and is not base64, so what is left is no key.
const FILLER: &str = "_";
/// A shorter piece of a key may stand elsewhere by chance.
const TELLING_BYTES: usize = 16;

/// The text at the same length, without its keys. `None` unless each key's extent is certain.
pub(crate) fn without_keys(path: &Path, text: &str) -> Option<String> {
    // A body holds nothing but these parts. Anything else, such as a variable or a placeholder,
    // could bring in more of the key from elsewhere.
    let key = regex!(
        r#"(?x-u)
            BEGIN[\ A-Z0-9]*\ PRIVATE\ KEY(\ BLOCK)?\ ?-{4,5}
            ( (?<body> ( [A-Za-z0-9+/=:,.\s] | \b-\b | \\+[rn\r\n]
                       | ["'`] [\s+,.\\]* ["'`]    # from one string to the next
                       | \n[\ \t]*(//!|\#+|\*|--\ )  # or to a comment's next line
                       )*? )
              -{4,5}\ ?END[\ A-Z0-9]*\ PRIVATE\ KEY(\ BLOCK)?\ ?-{4,5}
            | (?<cut_body> ( [A-Za-z0-9+/=\s] | \\+[rn\r\n] )* )
              ["'`]+\#*; )  # with no END line, the statement must end"#
    );
    let part = regex!(
        r#"(?x-u) \\+[rn] | ["'`][\s+,.\\]*["'`] | \n[\ \t]*(//[/!]?|\#+|\*|--)(?m:[\ \t\r]|$)
            | (?<material> [A-Za-z0-9+/=:,.-]+ )"#
    );
    if !is_code(path) || !holds_private_key(text.as_bytes()) {
        return None;
    }
    let (mut pieces, mut is_cut) = (Vec::new(), false);
    let mut stand_in = text.to_owned();
    for found in key.captures_iter(text) {
        is_cut |= found.name("cut_body").is_some();
        let body = found.name("body").or(found.name("cut_body"))?;
        for piece in part.captures_iter(body.as_str()).filter_map(|it| it.name("material")) {
            let start = body.start() + piece.start();
            stand_in.replace_range(start..start + piece.len(), &FILLER.repeat(piece.len()));
            pieces.push(piece.as_str());
        }
    }
    let rest = key.replace_all(text, "\n");
    let has_more = regex!(r"PRIVATE KEY( BLOCK)? ?-{4}").is_match(&rest)
        || is_cut && regex!("[A-Za-z0-9+/]{40}").is_match(&rest)
        || pieces.iter().any(|piece| piece.len() >= TELLING_BYTES && rest.contains(piece));
    (!has_more && !holds_private_key(stand_in.as_bytes())).then_some(stand_in)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINE: &str = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC+BKcw/ggSjAgEAAoIBAQC7VJTUt9Us8c";

    /// `<` and `>` are a key's first and last lines, and `@` is one between them.
    fn source(shape: &str, line: &str) -> String {
        let armour = |word| format!("-----{word} RSA {} KEY-----", "PRIVATE");
        shape.replace('<', &armour("BEGIN")).replace('>', &armour("END")).replace('@', line)
    }

    #[test]
    fn only_the_material_is_overwritten() {
        for shape in [
            "var key = `<\n@\n@\n>`\nvar other = `<\r\n@\r\n>`\nfunc main() {}",
            r#"let key = "<\n@\n@\n>\n"; let json = "<\\n@\\n>";"#,
            "let key = \"<\\n\\\n    @\\n\\\n    >\";",
            "String key = \"<\\n\" +\n  \"@\\n\"\n  + \"@\" + \">\";",
            "key = [\n  '<',\n  '@',\n  '>',\n]",
            "/// <\n/// @\n///\n/// >\n//! <\n//! @\n//! >\n# <\n# @\n# >",
            "key = ~PEM\n  <\n  @\n  >\nPEM",
            r#"let key = "<\n@\n"; run(key);"#,
        ] {
            let expected = source(shape, &FILLER.repeat(LINE.len()));
            assert_eq!(without_keys("a.rs".as_ref(), &source(shape, LINE)), Some(expected));
        }
    }

    #[test]
    fn a_key_of_uncertain_extent_has_no_stand_in() {
        let other = LINE.to_lowercase();
        for shape in [
            "// <\n// @",
            r#"key = "<\n@\n" + rest;"#,
            r#"key = "<\n@\n" + rest + ">";"#,
            r#"key = format!("<\n@\n{rest}\n>");"#,
            r#"key = "<\n@\n"; key += "abcd\n>";"#,
            &format!(r#"key = "<\n@\n"; key += "{other}";"#),
            r#"key = "<\n@\n>"; bare = "@";"#,
            r#"key = "<\n@\n>"; second = "<" + rest"#,
            &format!(r#"key = "<\n@\n>"; age = "AGE-SECRET-KEY-1{}";"#, "Q".repeat(58)),
        ] {
            assert_eq!(without_keys("a.rs".as_ref(), &source(shape, LINE)), None, "{shape}");
        }
        assert_eq!(without_keys("a.txt".as_ref(), &source("<\n@\n>", LINE)), None);
    }
}
