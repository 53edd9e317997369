//! The file that holds the circuits and layouts of a proof, so that anyone can check it again.

mod circuits;

use std::path::Path;

use circuits::{StoredBlock, Table};
use qgibbs_circuit::ir::{BitRegister, Program};
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::files;
use serde::{Deserialize, Serialize};

use crate::chain::{Inputs, Proved};
use crate::layout::Layout;
use crate::rules::Change;

const FORMAT: &str = "qgibbs-certificate";
const VERSION: u32 = 1;

/// Each step may take time in proportion to the whole file, and no compiler makes so many.
const MOST_STEPS: usize = 1000;

/// How much wider than both files a step may be, as one is that has all of a device's qubits. Each
/// wire takes memory, and nothing in the certificate's length.
const MOST_SPARE_WIRES: u32 = 1 << 17;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Certificate {
    format: String,
    version: u32,
    pub(crate) inputs: Inputs,
    pub(crate) steps: Vec<Step>,
    /// The blocks of all steps. Each calls only earlier ones.
    blocks: Vec<StoredBlock>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Step {
    pub(crate) pass: String,
    pub(crate) change: Change,
    pub(crate) layout: Layout,
    /// Its circuit's main block, and how many bits that has.
    main: usize,
    bits: u32,
}

impl Certificate {
    pub(crate) fn of(inputs: Inputs, steps: &[Proved]) -> Self {
        let mut table = Table::default();
        let step = |Proved { pass, change, layout, circuit }: &Proved| Step {
            pass: pass.clone(),
            change: *change,
            layout: layout.clone(),
            main: table.add(circuit),
            bits: circuit.bit_count(),
        };
        let steps = steps.iter().map(step).collect();
        Self { format: FORMAT.into(), version: VERSION, inputs, steps, blocks: table.blocks }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &files::read_text(path)?)
    }

    /// `path` names the text in messages.
    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            format: String,
            version: u32,
        }
        let (what, name) = ("a certificate", path.display());
        let Head { format, version } = files::parse_json(path, text, what)?;
        ensure!(
            format == FORMAT,
            "{name} is not {what}: its format is `{}`",
            format.escape_debug()
        );
        ensure!(
            version == VERSION,
            "{name} is a certificate of version {version}, and this release reads version {VERSION}"
        );
        files::parse_json(path, text, what)
    }

    pub fn text(&self) -> String {
        serde_json::to_string(self).expect("a certificate has only lists, names and numbers") + "\n"
    }

    /// The circuit of each step, with the parameters of `input`, for files of `width` qubits.
    pub(crate) fn circuits(&self, input: &Program, width: u32) -> Result<Vec<Program>> {
        let damaged = |fault: &str| Error::input(format!("the certificate is damaged: {fault}"));
        let widest = width.saturating_add(MOST_SPARE_WIRES);
        let mut layouts =
            self.steps.iter().flat_map(|own| [&own.layout.initial, &own.layout.r#final]);
        if self.steps.len() > MOST_STEPS || layouts.any(|own| own.iter().any(|&at| at >= widest)) {
            return Err(damaged("it has too many steps, or a layout has too many qubits"));
        }
        let blocks = circuits::restored(&self.blocks, widest).map_err(damaged)?;
        let circuit = |step: &Step| {
            let main = blocks.get(step.main).ok_or_else(|| damaged("a step has no circuit"))?;
            let bits = vec![BitRegister::new("c", step.bits)];
            Ok(Program { bits, ..input.with_main(main.clone()) })
        };
        self.steps.iter().map(circuit).collect()
    }
}
