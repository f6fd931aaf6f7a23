//! The words by which a plan is understood. Ordinary words are given in lower case.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

/// Defines a function that tells whether a word is one of these.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident, $words:literal) => {
        $(#[$doc])*
        pub fn $name(word: &str) -> bool {
            static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| $words.split_whitespace().collect());
            WORDS.contains(word)
        }
    };
}

words!(
    is_extension,
    "rs py pyi pyx ipynb js jsx mjs cjs ts tsx mts cts go java kt kts scala c h cc cpp cxx hpp hh cs
     fs swift m mm rb erb rake php lua vim el ex exs erl hs ml mli clj dart zig nim jl r R pl pm sh
     bash zsh fish ps1 bat cmd sql html htm css scss sass less vue svelte astro md mdx markdown rst
     adoc txt tex json jsonc jsonl json5 yaml yml toml ini cfg conf xml csv tsv lock proto graphql
     gql prisma tf tfvars hcl nix gradle cmake mk bzl properties plist csproj sln svg png jpg jpeg
     gif ico webp pdf wasm feature ftl po j2 jinja tmpl tpl hbs ejs snap patch sol cu glsl wgsl"
);

words!(
    /// Files that are known without an extension.
    is_file_name,
    "Makefile makefile GNUmakefile Dockerfile Containerfile Justfile justfile Rakefile Gemfile Procfile
     Brewfile Vagrantfile Jenkinsfile Pipfile Podfile Caddyfile Kconfig Kbuild README LICENSE LICENCE
     CHANGELOG RELEASE-NOTES
     CONTRIBUTING CODEOWNERS COPYING go.mod go.sum go.work MANIFEST.in BUILD.bazel meson.build
     .gitignore .gitattributes .gitmodules .dockerignore .editorconfig .env .envrc .npmrc .nvmrc
     .npmignore .eslintrc .eslintignore .prettierrc .prettierignore .babelrc .clang-format .flake8
     .pylintrc .coveragerc .htaccess .python-version .ruby-version .tool-versions .mailmap"
);

words!(
    is_usual_folder,
    "src lib app apps bin cmd pkg internal test tests spec docs doc scripts tools examples crates
     packages server client config migrations public assets static templates components vendor
     include benches .github .vscode"
);

words!(
    /// The first word of a command, which tells `python a.py` from the file `my notes.md`.
    is_command,
    "cargo rustc rustfmt python python3 pytest pip uv ruff mypy node npm npx pnpm yarn bun deno tsc
     jest vitest eslint prettier go gofmt make cmake gcc clang java javac mvn gradle dotnet ruby bundle
     rspec php lua bash sh zsh source git gh cat ls cd cp mv rm mkdir touch chmod grep rg sed awk find
     head tail wc diff echo tee curl docker kubectl sudo open vim nvim code shellcheck import from
     require include use mod see"
);

words!(
    /// What may stand between a verb and the file that is its object.
    is_filler,
    "a an the new empty old existing unused obsolete whole entire both all also any these those this
     following file files folder folders directory dir module script test called named at to of : ( |"
);

words!(
    /// What may stand between a file and what is said of it, as in "`a.rs` should stay unchanged".
    is_link,
    "is are be stay stays remain remains should must will shall can needs need requires require gets
     left leave kept keep it them file files folder directory module itself all both completely entirely
     deliberately intentionally exactly explicitly strictly fine please also therefore do does to has have : - ( ) | ,"
);

words!(
    /// After these, a word such as "update" or "change" is a verb and not a noun.
    precedes_verb,
    ". , ; : ( ) | - and or then also but to will we'll i'll we i should must please just only first
     next finally now instead optionally let's by x can you"
);

words!(
    /// In the first words of a step, these say that it changes no file.
    is_chore,
    "run rerun re-run test tests testing retest verify verification validate validation check checks
     confirm ensure review read inspect audit study understand investigate research explore find search
     identify measure profile benchmark reproduce try decide agree ask discuss wait approval commit push
     merge rebase branch tag release publish deploy ship announce open build rebuild compile lint
     install restart monitor gate gates baseline smoke manual manually"
);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Change,
    /// Brings something about, in a file that exists.
    Insert,
    /// Brings something about, in a file that may be new.
    Add,
    Create,
    Delete,
    Move,
    /// Reads its object and says nothing of other files: "read the variable in `a.rs`" changes it.
    Read,
    /// Points at a model to follow.
    Refer,
    Keep,
    Leave,
}

const VERBS: &[(Verb, &str)] = &[
    (
        Verb::Change,
        "change modify edit update touch alter fix rewrite refactor replace extend adjust amend patch \
         revise rework tweak bump upgrade wire make switch convert migrate simplify clean correct \
         mark disable reformat format overwrite regenerate wrap hook call guard swap improve tidy",
    ),
    (
        Verb::Insert,
        "insert append register expose export set pass thread return handle apply enable integrate \
         accept take",
    ),
    (
        Verb::Add,
        "add write implement introduce define declare put place extract split generate build \
         document record cover store save emit provide include",
    ),
    (Verb::Create, "create scaffold"),
    (Verb::Delete, "delete remove drop rm"),
    (Verb::Move, "move rename relocate mv"),
    (
        Verb::Read,
        "read review inspect check run rerun execute verify confirm study examine audit look use \
         reuse import load copy grep search",
    ),
    (Verb::Refer, "see consult follow mirror imitate mimic match compare refer"),
    (Verb::Keep, "keep preserve retain"),
    (Verb::Leave, "leave skip ignore exclude avoid spare"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Base,
    /// "touches"
    Present,
    /// "touching"
    Gerund,
    /// "touched"
    Past,
}

pub fn verb(word: &str) -> Option<(Verb, Form)> {
    static FORMS: LazyLock<HashMap<String, (Verb, Form)>> = LazyLock::new(|| {
        let mut forms = HashMap::new();
        for (verb, words) in VERBS {
            for word in words.split_whitespace() {
                let stem = word.trim_end_matches('e');
                let doubled = format!("{word}{}", &word[word.len() - 1..]);
                let softened =
                    word.strip_suffix('y').map_or(stem.to_owned(), |stem| format!("{stem}i"));
                let spellings = [
                    (format!("{word}s"), Form::Present),
                    (format!("{softened}es"), Form::Present),
                    (format!("{stem}ing"), Form::Gerund),
                    (format!("{doubled}ing"), Form::Gerund),
                    (format!("{softened}ed"), Form::Past),
                    (format!("{doubled}ed"), Form::Past),
                    (word.to_owned(), Form::Base),
                ];
                forms.extend(spellings.map(|(spelling, form)| (spelling, (*verb, form))));
            }
        }
        forms
    });
    FORMS.get(word).copied()
}

impl Verb {
    pub fn touches(self) -> bool {
        !matches!(self, Verb::Read | Verb::Refer | Verb::Keep | Verb::Leave)
    }
}

pub fn is_change_verb(word: &str) -> bool {
    verb(word).is_some_and(|(verb, form)| verb.touches() && form == Form::Base)
}

pub fn is_negation(word: &str) -> bool {
    matches!(
        word,
        "not"
            | "never"
            | "no"
            | "without"
            | "nor"
            | "neither"
            | "cannot"
            | "dont"
            | "avoid"
            | "avoiding"
            | "nothing"
    ) || word.ends_with("n't")
}
