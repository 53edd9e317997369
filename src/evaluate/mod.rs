//! Whether selected features help a model.
