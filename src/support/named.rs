//! Options that take one of a few named values, such as a solver or a dialect.

use strum::{EnumMessage, VariantArray};

use super::error::{Error, Result};

/// An enum whose values front ends offer by name. Deriving strum's three traits gives it.
pub(crate) trait Named: Copy + VariantArray + EnumMessage + Into<&'static str> {
    fn all() -> &'static [Self] {
        Self::VARIANTS
    }

    fn name(self) -> &'static str {
        self.into()
    }

    /// The value called `name` in any letter case, as given for `parameter`.
    fn from_name(parameter: &str, name: &str) -> Result<Self> {
        let values = Self::all().iter().copied();
        values.clone().find(|value| value.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known = values.map(Self::name).collect::<Vec<_>>().join(", ");
            Error::input(format!("⟦{parameter}⟧ must be one of {known}, not '{name}'"))
        })
    }
}

impl<T: Copy + VariantArray + EnumMessage + Into<&'static str>> Named for T {}
