//! Pivots until the restricted problem is solved.

use qgibbs_support::progress::Progress;

use super::RestrictedLp;
use super::pivot::Slide;
use super::window::Window;
use crate::game::lp::kernels::largest;

pub(super) const PIVOTS_A_REFRESH: usize = 200;
/// After this many refreshes that find no gain, only rounding is left to chase.
pub(super) const MOST_STALLS: usize = 3;

impl RestrictedLp {
    /// Pivots to the optimum, or until `progress` interrupts.
    pub fn solve(&mut self, progress: &dyn Progress) {
        let (mut best, mut stalls) = (f64::INFINITY, 0);
        loop {
            let objective = self.refresh();
            (best, stalls) = if objective < best { (objective, 0) } else { (best, stalls + 1) };
            // A stall may be a window's fault, so the next pivots go without one.
            if stalls >= MOST_STALLS || self.descend(stalls == 0, progress) == 0 {
                return;
            }
        }
    }

    /// Pivots until a refresh is due, and returns how often.
    fn descend(&mut self, may_narrow: bool, progress: &dyn Progress) -> usize {
        let mut window: Option<Window> = None;
        for pivots in 0..PIVOTS_A_REFRESH {
            let slide = if progress.interrupted() { None } else { self.pivot(window.as_mut()) };
            let Some(Slide { step, rates }) = slide else { return pivots };
            if window.as_mut().is_some_and(|window| !window.survives(step, &rates)) {
                return pivots + 1;
            }
            if window.is_none() && may_narrow {
                window = self.open_window(step * largest(&rates));
            }
        }
        PIVOTS_A_REFRESH
    }
}
