//! Gate devices.
