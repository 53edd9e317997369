//! Trains a Sparse SVM on simulated circuits and counts their gates: `cargo run --example train`.

use qgibbs::{Result, SparseSvm, Table};

fn main() -> Result<()> {
    let table = Table::read("fixtures/breast_cancer.csv", "diagnosis")?;
    let trained = SparseSvm::new().test_size(0.2).fit(&table)?;
    for warning in table.warnings().iter().chain(trained.warnings()) {
        eprintln!("warning: {warning}");
    }
    for (_, feature, weight) in trained.weights() {
        println!("{feature}: {weight:+.4}");
    }
    println!("certified gap: {:.5}", trained.objective() - trained.lower_bound());
    if let (Some(accuracy), Some(cost)) = (trained.test_accuracy(), trained.cost()) {
        println!("test accuracy {accuracy:.3}, for {} two-qubit gates", cost.two_qubit_gates);
    }
    Ok(())
}
