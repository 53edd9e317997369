//! Options that take one of a few named values, such as a solver or a dialect.

use strum::{EnumMessage, VariantArray};

use super::error::{Error, Result};
use crate::{message, parameter};

/// An enum whose values front ends offer by name. Deriving strum's three traits gives it.
pub trait Named: Copy + VariantArray + EnumMessage + Into<&'static str> {
    fn all() -> &'static [Self] {
        Self::VARIANTS
    }

    fn name(self) -> &'static str {
        self.into()
    }

    /// The value called `name` in any letter case, as given for `option`.
    fn from_name(option: &str, name: &str) -> Result<Self> {
        let values = Self::all().iter().copied();
        values.clone().find(|value| value.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known = values.map(Self::name).collect::<Vec<_>>().join(", ");
            Error::input(message!(parameter(option), " must be one of {known}, not '{name}'"))
        })
    }
}

impl<T: Copy + VariantArray + EnumMessage + Into<&'static str>> Named for T {}
