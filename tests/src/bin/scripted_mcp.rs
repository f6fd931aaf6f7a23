//! The scripted MCP server over standard I/O. It logs its process id, its environment and every
//! message to the file that its argument names. Like a careless server, it outlives its input.
#![expect(clippy::disallowed_methods, reason = "it keeps a log")]

use std::io::Write;

fn main() -> std::io::Result<()> {
    let mut log = std::fs::File::create(std::env::args().nth(1).expect("a log file"))?;
    writeln!(log, "{}", std::process::id())?;
    writeln!(log, "{:?}", std::env::vars().collect::<Vec<_>>())?;
    for line in std::io::stdin().lines() {
        let line = line?;
        writeln!(log, "{line}")?;
        if let Some(answer) = plan_ls_tests::mcp::answer(&serde_json::from_str(&line)?) {
            println!("{answer}");
        }
    }
    std::thread::sleep(plan_ls_tests::PATIENCE * 2);
    Ok(())
}
