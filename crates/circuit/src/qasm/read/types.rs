//! The classical types.

/// Wider integers are as good as unbounded, and wider angles as good as real numbers.
pub(super) const WIDEST_INTEGER: u32 = 126;
pub(super) const WIDEST_ANGLE: u32 = 52;

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Scalar {
    Bool,
    #[strum(to_string = "bit", serialize = "creg")]
    Bit,
    Int,
    Uint,
    Float,
    Angle,
    Duration,
}

#[derive(Clone, Copy)]
pub(super) struct Type {
    pub(super) scalar: Scalar,
    pub(super) width: Option<u32>,
}
