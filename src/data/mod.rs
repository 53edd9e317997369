//! Tables and the features made from them.
