//! The tokens of one request.

#[derive(Clone, Copy)]
pub struct Usage {
    /// Includes the cached ones.
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

/// Of each request, from the fields that plan-ls logs for it.
pub fn logged(log: &str) -> Vec<Usage> {
    let usage = |line: &str| {
        let field = |name| line.split(' ').find_map(|it| it.strip_prefix(name)?.parse().ok());
        Some(Usage {
            input: field("input_tokens=")?,
            cached: field("cached_tokens=")?,
            output: field("output_tokens=")?,
        })
    };
    log.lines().filter_map(usage).collect()
}
