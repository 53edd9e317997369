//! The largest cliques of a nearly flawless lattice, whose ragged edges no triangle fits.
//!
//! A range of vertical lines shrinks by one line, at either end, while a range of horizontal
//! lines grows by one, at either end. The two lines make a chain whose arms span both ranges, so
//! every later chain crosses it. A triangle is the case of always taking the same ends.

use super::track::{Ell, Track};

/// The most chains that ranges of `lines` lines in all can give.
pub(super) fn largest(verticals: &[Track], horizontals: &[Track], lines: usize) -> Vec<Ell> {
    let side = verticals.len() + 1;
    // After `step` steps, a state is the first line of each range.
    let moves = |step: usize, left: usize, top: usize| {
        let (right, below) = (left + lines - step - 1, top + step);
        let shrink = [(left, left + 1), (right, left)];
        let grow = [
            top.checked_sub(1).map(|above| (above, above)),
            (below + 1 < side).then_some((below, top)),
        ];
        shrink.into_iter().flat_map(move |(taken, next_left)| {
            grow.into_iter().flatten().map(move |(added, next_top)| {
                let (vertical, horizontal) = (&verticals[taken], &horizontals[added]);
                let far = [
                    if added == next_top { next_top + step } else { next_top },
                    left + right - taken,
                ];
                let ell = (vertical.arm(horizontals[far[0]].position, horizontal.position))
                    .zip(horizontal.arm(vertical.position, verticals[far[1]].position));
                (ell.map(<[_; 2]>::from), next_left * side + next_top)
            })
        })
    };
    // The chains that can still be added from each state.
    let mut remaining = vec![vec![0u16; side * side]; lines + 1];
    let worth =
        |later: &[u16], (ell, next): &(Option<Ell>, usize)| later[*next] + u16::from(ell.is_some());
    for step in (0..lines).rev() {
        for left in 0..side - (lines - step) {
            for top in 0..side - step {
                let best = moves(step, left, top).map(|it| worth(&remaining[step + 1], &it)).max();
                remaining[step][left * side + top] = best.unwrap_or(0);
            }
        }
    }
    let starts = 0..(side - lines) * side;
    let mut state = starts.max_by_key(|&state| remaining[0][state]).unwrap_or(0);
    let mut ells = Vec::new();
    for step in 0..lines {
        let best = moves(step, state / side, state % side)
            .max_by_key(|it| worth(&remaining[step + 1], it));
        let Some((ell, next)) = best else { break };
        ells.extend(ell);
        state = next;
    }
    ells
}
