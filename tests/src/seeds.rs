//! Seeds for generated stories.

use fastrand::Rng;

/// Plays a story for each seed, and names the seed of one that fails. `PLAN_LS_SEEDS`, such as
/// `0..1000`, replaces the usual count.
pub fn seeds(usual: u64, mut story: impl FnMut(&mut Rng)) {
    struct Playing(u64);
    impl Drop for Playing {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("── to play this again: PLAN_LS_SEEDS={}..{} ──", self.0, self.0 + 1);
            }
        }
    }

    let range = std::env::var("PLAN_LS_SEEDS").map_or(0..usual, |range| {
        let (first, end) = range.split_once("..").expect("a range such as 0..1000");
        first.parse().unwrap()..end.parse().unwrap()
    });
    for seed in range {
        let _playing = Playing(seed);
        story(&mut Rng::with_seed(seed));
    }
}
