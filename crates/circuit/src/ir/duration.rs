//! How long a delay lasts.

/// Displays as OpenQASM 3 writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum TimeUnit {
    /// The sample time of whichever device runs the circuit.
    Dt,
    Ns,
    #[strum(to_string = "us", serialize = "µs", serialize = "μs")]
    Us,
    Ms,
    S,
}

/// A length of time, in the unit that it was given in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Duration {
    pub amount: f64,
    pub unit: TimeUnit,
}

impl Duration {
    /// `None` for a number of a device's samples.
    pub fn seconds(self) -> Option<f64> {
        let per_second = match self.unit {
            TimeUnit::Dt => return None,
            TimeUnit::Ns => 1e9,
            TimeUnit::Us => 1e6,
            TimeUnit::Ms => 1e3,
            TimeUnit::S => 1.0,
        };
        Some(self.amount / per_second)
    }
}

impl std::fmt::Display for Duration {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}{}", self.amount, self.unit)
    }
}
