//! Trains with a device running the circuits: `cargo run --example device`.
//!
//! A noiseless simulator stands in for the device. Put your provider's client in its place.

use std::collections::BTreeMap;

use qgibbs::{Device, DeviceCircuit, DeviceRun, Result, SparseSvm, Table};
use qgibbs_simulate::{Distribution, SimulateOptions, simulate};
use qgibbs_support::progress::Silent;

/// How often each bit string came up, with bit 0 rightmost.
fn run_on_the_device(circuit: &DeviceCircuit) -> Result<BTreeMap<String, u64>> {
    let program = qgibbs_circuit::qasm::parse("a job's circuit", &circuit.qasm)?;
    let options = SimulateOptions { shots: Some(circuit.shots), ..SimulateOptions::default() };
    match simulate(&program, &options, &Silent)?.distribution {
        Distribution::Counts(counts) => Ok(counts),
        Distribution::Probabilities(_) => unreachable!("shots give counts"),
    }
}

fn main() -> Result<()> {
    let table = Table::read("fixtures/iris.csv", "species")?;
    let svm = SparseSvm::new().device(Device::load("quantinuum-h2")?).shots(200);
    let mut run = DeviceRun::new(&svm, &table)?;
    while let Some(job) = run.ask()? {
        let counts: Vec<_> = job.iter().map(run_on_the_device).collect::<Result<_>>()?;
        run.tell(&counts)?;
        println!("{} circuits bring the certified gap to {:.4}", job.len(), run.gap());
    }
    let trained = run.finish()?;
    for warning in trained.warnings() {
        eprintln!("warning: {warning}");
    }
    println!("training accuracy {:.3}", trained.train_accuracy());
    Ok(())
}
