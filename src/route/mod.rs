//! Layout and routing.
