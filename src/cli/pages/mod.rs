//! Self-contained HTML pages: inline SVG charts, no script and nothing fetched.

mod charts;
mod estimate;
mod page;
mod selection;
mod selection_charts;
mod training;

pub(crate) use estimate::estimate;
pub(crate) use selection::selection;
pub(crate) use training::training;
