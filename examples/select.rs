//! Selects features and writes their BQM for dimod: `cargo run --example select -- features.json`.

use qgibbs::{BqmFormat, FeatureSelector, Result, Table};

fn main() -> Result<()> {
    let table = Table::read("fixtures/breast_cancer.csv", "diagnosis")?;
    let selected = FeatureSelector::new(5).select(&table)?;
    println!("{} (score {:.4})", selected.features().join(", "), selected.score());
    if let Some(path) = std::env::args_os().nth(1) {
        selected.write_bqm(path, BqmFormat::BqmJson)?;
    }
    Ok(())
}
