//! How s in H = s·H_I + (1 − s)·H_F falls from 1 to 0.

use std::str::FromStr;

/// Straight lines between points (share of the time, s).
#[derive(Clone, Debug, PartialEq)]
pub struct AnnealSchedule(Vec<(f64, f64)>);

impl Default for AnnealSchedule {
    fn default() -> Self {
        Self(vec![(0.0, 1.0), (1.0, 0.0)])
    }
}

impl AnnealSchedule {
    /// s after `share` of the time. Outside 0 to 1 the end segments carry on.
    pub(super) fn at(&self, share: f64) -> f64 {
        let next = self.0.partition_point(|point| point.0 < share).clamp(1, self.0.len() - 1);
        let ((start, from), (end, to)) = (self.0[next - 1], self.0[next]);
        from + (to - from) * (share - start) / (end - start)
    }
}

/// Points `time:s` between commas. Times are in any unit.
impl FromStr for AnnealSchedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let point = |point: &str| {
            let (time, s) = point.split_once(':')?;
            Some((time.trim().parse::<f64>().ok()?, s.trim().parse::<f64>().ok()?))
        };
        let points: Vec<_> = (text.split(',').map(point).collect::<Option<_>>())
            .ok_or("write points as TIME:S between commas, such as 0:1,5:0.4,15:0.4,20:0")?;
        let (first, last) = (points[0], points[points.len() - 1]);
        if first != (0.0, 1.0) || last.1 != 0.0 {
            return Err(
                "s starts at 1 at time 0 and ends at 0 (D-Wave's s is 1 minus this s)".into()
            );
        }
        if !points.is_sorted_by(|a, b| a.0 < b.0) || !last.0.is_finite() {
            return Err("the times must rise".into());
        }
        if !points.iter().all(|point| (0.0..=1.0).contains(&point.1)) {
            return Err("s must stay between 0 and 1".into());
        }
        Ok(Self(points.into_iter().map(|(time, s)| (time / last.0, s)).collect()))
    }
}
