//! The limits and list prices of hosted models, from the table that `xtask/catalog.py` generates.
//! It is built in, so that no third party hears when plan-ls is used.

use crate::Usage;
use crate::usage::CacheWrites;

/// Columns: provider, model, context, images, [`Prices`], a prompt size, and the prices above it.
const TABLE: &str = include_str!("catalog.tsv");

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub model: &'static str,
    pub context: Option<u64>,
    pub images: Option<bool>,
    pub prices: Option<Prices>,
    long_prompt: Option<(u64, Prices)>,
}

/// In US dollars for a million tokens.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prices {
    pub input: f64,
    pub output: f64,
    cache_read: f64,
    cache_write: f64,
    cache_write_hour: f64,
}

/// A gateway's model has the limits of its namesake, but the gateway has prices of its own.
pub(crate) fn find(provider: &str, model: &str) -> Option<Entry> {
    let named = || rows().filter(|(_, row)| row.split('\t').next() == Some(model));
    match named().find(|(owner, _)| *owner == provider) {
        Some((_, row)) => Some(Entry::parse(row)),
        None => named().next().map(|(_, row)| Entry { prices: None, ..Entry::parse(row) }),
    }
}

pub(crate) fn models_of(provider: &str) -> impl Iterator<Item = Entry> {
    rows().filter(move |(owner, _)| *owner == provider).map(|(_, row)| Entry::parse(row))
}

fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    TABLE.lines().filter_map(|line| line.split_once('\t'))
}

impl Entry {
    fn parse(row: &'static str) -> Self {
        let mut cells = row.split('\t');
        let mut next = || cells.next().unwrap_or_default();
        Self {
            model: next(),
            context: next().parse().ok(),
            images: Some(next()).filter(|cell| !cell.is_empty()).map(|cell| cell == "yes"),
            prices: Prices::parse(&mut next),
            long_prompt: next().parse().ok().zip(Prices::parse(&mut next)),
        }
    }

    /// The price of one request.
    pub fn microdollars(&self, usage: Usage, writes: CacheWrites) -> Option<u64> {
        let base = self.prices?;
        let long = self.long_prompt.filter(|(size, _)| usage.input > *size);
        let prices = long.map_or(base, |(_, prices)| prices);
        let parts = [
            (usage.input.saturating_sub(usage.cached).saturating_sub(writes.all), prices.input),
            (usage.cached, prices.cache_read),
            (writes.all.saturating_sub(writes.for_an_hour), prices.cache_write),
            (writes.for_an_hour, prices.cache_write_hour),
            (usage.output, prices.output),
        ];
        Some(parts.iter().map(|&(tokens, price)| tokens as f64 * price).sum::<f64>().round() as u64)
    }
}

impl Prices {
    fn parse(next: &mut impl FnMut() -> &'static str) -> Option<Self> {
        let [input, output, read, write, hour] = [(); 5].map(|()| next().parse::<f64>().ok());
        let (input, output) = (input?, output?);
        let cache_write = write.unwrap_or(input);
        Some(Self {
            input,
            output,
            cache_read: read.unwrap_or(input),
            cache_write,
            cache_write_hour: hour.unwrap_or(cache_write),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_token_has_its_price_and_a_long_prompt_a_higher_one() {
        let entry = Entry::parse("m\t9000\tyes\t4\t20\t0.2\t5\t8\t2000\t10\t30");
        let usage = Usage { input: 1111, output: 7, cached: 1000, microdollars: None };
        let writes = CacheWrites { all: 110, for_an_hour: 10 };
        assert_eq!(entry.microdollars(usage, writes), Some(4 + 200 + 500 + 80 + 140));
        let long = Usage { input: 2001, ..Usage::default() };
        assert_eq!(entry.microdollars(long, CacheWrites::default()), Some(20_010));
    }

    #[test]
    fn every_default_model_is_listed() {
        for provider in &crate::provider::BUILT_IN {
            if let Some(model) = provider.default_model {
                let listed = models_of(provider.name).find(|entry| entry.model == model);
                assert!(listed.is_some_and(|entry| entry.context.is_some()), "{model}");
            }
        }
    }
}
