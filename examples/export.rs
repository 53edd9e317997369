//! Builds a circuit, optimizes it for a device and prints it: `cargo run --example export`.

use qgibbs::{Compiler, Device, Objective, Result};

fn main() -> Result<()> {
    let search = Compiler::new().grover(8, &[5])?;
    let compiler = Compiler::new().device(Device::load("iqm-garnet")?).objective(Objective::Depth);
    let routed = compiler.optimize(search.program())?;
    eprintln!(
        "{} CX became {} CZ in {} layers",
        search.cost().two_qubit_gates,
        routed.cost().two_qubit_gates,
        routed.cost().two_qubit_depth
    );
    print!("{}", routed.to_qasm()?);
    Ok(())
}
