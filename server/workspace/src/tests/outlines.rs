//! Definitions, with their first and last lines.

use crate::outline::{Parsed, scan};

#[track_caller]
fn check(file: &str, code: &str, expected: &str) {
    for code in [code.to_owned(), code.replace('\n', "\r\n")] {
        let parsed = Parsed::new(file.as_ref(), &code).definitions();
        for (how, found) in [("scanned", scan(file.as_ref(), &code)), ("parsed", parsed)] {
            let found: Vec<_> =
                found.iter().map(|it| format!("{} {}-{}", it.name, it.line, it.end_line)).collect();
            assert_eq!(found.join(", "), expected, "{how}");
        }
    }
    // Half-typed code must do no harm either.
    for (end, _) in code.char_indices() {
        let cut = format!("{}é", &code[..end]);
        let found = scan(file.as_ref(), &cut).into_iter();
        let parsed = (end % 16 == 0).then(|| Parsed::new(file.as_ref(), &cut).definitions());
        assert!(found.chain(parsed.into_iter().flatten()).all(|it| it.line <= it.end_line));
    }
}

#[test]
fn rust() {
    let code = r##"pub(crate) struct Store<'a>(&'a str);
const SAMPLE: &str = r#"
fn quoted() {"}
"#;
impl<'a> fmt::Debug for Store<'a> {
    pub const unsafe fn get<T>(
        &self,
        key: T,
    ) -> char
    where
        T: Copy,
    {
        '"'
    }
}
// fn gone() {}
macro_rules! twice { () => {} }
"##;
    check("a.rs", code, "Store 1-1, SAMPLE 2-4, Store 5-15, get 6-14, twice 17-17");
    check("a.rs", "on_unix! {\n    fn inner() {\n    }\n}\n", "inner 2-3");
    let get = &Parsed::new("a.rs".as_ref(), code).definitions()[3];
    assert_eq!(get.signature, "pub const unsafe fn get<T>(&self, key: T) -> char");
}

#[test]
fn python() {
    let code = "LIMIT = 3
class Store(Base):
    '''For example:
class Example: pass
    '''
    @cached
    async def get(self):
        x = 1  # it's
        return x

def main(): pass
";
    check("a.py", code, "LIMIT 1-1, Store 2-9, get 7-9, main 11-11");
}

#[test]
fn typescript() {
    let code = "export default class Store<T> {
  private async get<K>(key: K): Promise<T> {
    if (key) {
      const tick = /`/;
      const pick = async (x) => x;
      run(function () {});
    }
  }
  handle = (event) => {
  };
}
export type Key = string;
export const store = new Store();
describe('x', () => {
});
Store.prototype.old = function () {};
";
    let expected = "Store 1-11, get 2-8, pick 5-5, handle 9-10, Key 12-12, store 13-13, old 16-16";
    check("a.ts", code, expected);
}

#[test]
fn go() {
    let code = "type Store struct {\n}\nfunc (s *Store) Get(key string) (int, error) {\n\tfunc() {\n\t}()\n}
var usage = `\nfunc quoted() {}` + more\nfunc Map[T any]() {}\n";
    check("a.go", code, "Store 1-2, Get 3-6, usage 7-8, Map 9-9");
}

#[test]
fn c_and_its_kin() {
    let code = "#define LIMIT 3
struct page *next;
int declared(void);
static struct page *
find(int key)
{
\tlist_for_each(it, all) {
\t\tif (it) { goto out; }
\t}
#ifdef A
out:
#endif
\treturn lookup(key);
}
EXPORT(find);
struct page {
};
";
    check("a.c", code, "LIMIT 1-1, find 5-14, page 16-17");
    check("a.cc", "Store::Store(int n) : n_(n) {\n}\nenum class Kind {};\n", "Store 1-2, Kind 3-3");
    let code = "public final class Store extends Base {
  public <T> List<T> get(int key) throws IOException {
    try (var in = open()) {
      new Thread() {
      };
    }
  }
}
";
    check("A.java", code, "Store 1-8, get 2-7");
}

#[test]
fn languages_that_close_with_a_word() {
    check("a.rb", "module A::Store\n  def self.get\n  rescue\n  end\nend\n", "Store 1-5, get 2-4");
    check(
        "a.lua",
        "local function a()\nend\nfunction M:b()\nend\nM.c = function()\nend\n",
        "a 1-2, b 3-4, c 5-6",
    );
    check("a.sh", "build() {\n  echo $#\n}\n", "build 1-3");
}
