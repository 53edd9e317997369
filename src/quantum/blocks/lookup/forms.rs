//! Shares XORs among many parities of the same signals.
//!
//! A signal's *uses* are a bit set over the parities. Each step below rewrites signals so that
//! fewer uses are left, and each use costs one two-qubit gate.

pub(super) type Uses = Vec<u64>;

/// A change to the signals, made before the parities are read and undone after.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rewrite {
    /// `signals[target] ^= signals[source]`: 2 CX.
    InPlace { source: usize, target: usize },
    /// A new, last signal on an ancilla, holding the XOR of two others: 4 CX.
    Fresh(usize, usize),
}

/// Pairs are sought among this many signals at a time, which keeps the search linear.
const WINDOW: usize = 32;
const MOST_FRESH_IN_A_WINDOW: usize = 96;

/// Greedily applies the rewrite that saves most, with at most `ancillas` fresh signals.
pub(super) fn share(signals: &mut Vec<Uses>, mut ancillas: usize) -> Vec<Rewrite> {
    let used: Vec<usize> =
        (0..signals.len()).filter(|&signal| count(&signals[signal]) > 0).collect();
    let windows = used.len().div_ceil(WINDOW);
    let mut rewrites = Vec::new();
    for (done, window) in used.chunks(WINDOW).enumerate() {
        let allowance = ancillas.div_ceil(windows - done).min(MOST_FRESH_IN_A_WINDOW);
        let (mut members, full) = (window.to_vec(), window.len() + allowance);
        while let Some(rewrite) = best_rewrite(signals, &members, members.len() < full) {
            match rewrite {
                Rewrite::InPlace { source, target } => {
                    signals[source] = combine(&signals[source], &signals[target], |s, t| s ^ t);
                }
                Rewrite::Fresh(a, b) => {
                    let both = combine(&signals[a], &signals[b], |a, b| a & b);
                    for signal in [a, b] {
                        signals[signal] =
                            combine(&signals[signal], &both, |uses, both| uses ^ both);
                    }
                    members.push(signals.len());
                    signals.push(both);
                    ancillas -= 1;
                }
            }
            rewrites.push(rewrite);
        }
    }
    rewrites
}

fn best_rewrite(signals: &[Uses], members: &[usize], may_add: bool) -> Option<Rewrite> {
    let mut sizes: Vec<(i64, usize)> = members.iter().map(|&m| (count(&signals[m]), m)).collect();
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    let (mut best, mut most_saved) = (None, 0);
    for (position, &(size, rarer)) in sizes.iter().enumerate() {
        if size - 2 <= most_saved {
            break;
        }
        for &(_, commoner) in &sizes[..position] {
            let pairs = signals[rarer].iter().zip(&signals[commoner]);
            let both: i64 = pairs.map(|(a, b)| i64::from((a & b).count_ones())).sum();
            let in_place =
                (2 * both - size - 2, Rewrite::InPlace { source: commoner, target: rarer });
            let fresh = (if may_add { both - 4 } else { 0 }, Rewrite::Fresh(commoner, rarer));
            for (saved, rewrite) in [in_place, fresh] {
                if saved > most_saved {
                    (best, most_saved) = (Some(rewrite), saved);
                }
            }
        }
    }
    best
}

pub(super) fn count(uses: &Uses) -> i64 {
    uses.iter().map(|word| i64::from(word.count_ones())).sum()
}

fn combine(a: &Uses, b: &Uses, operator: impl Fn(u64, u64) -> u64) -> Uses {
    a.iter().zip(b).map(|(&a, &b)| operator(a, b)).collect()
}
