//! The extension module behind the Python package: Python's values in and out of
//! `qgibbs::binding`, its exceptions, and Ctrl-C.

mod call;
mod circuits;
mod commands;
mod messages;
mod selection;
mod tables;
mod training;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::{circuits::circuits, commands::commands, selection::selection, training::training};
}
