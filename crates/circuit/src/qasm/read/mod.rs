//! The reader. It parses one statement at a time and turns it into operations at once.

mod apply;
mod blanks;
mod body;
mod braket;
mod casts;
mod control;
mod definitions;
mod evaluate;
mod fault;
mod flow;
mod gates;
mod library;
mod loops;
mod number;
mod operands;
mod plain;
mod reader;
mod spectrum;
mod subroutine;
mod symbols;
mod syntax;
mod types;
mod value;
mod variables;
mod wires;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use body::Body;
use definitions::Family;
use fault::{Fault, Located, refuse};
pub use library::StandardGates;
use library::header_family;
use qgibbs_support::error::{Error, Result};
use qgibbs_support::files;
use reader::{FREE_STEPS, Reader, STEPS_PER_BYTE, Source};
use syntax::{Form, Grammar};

use crate::ir::{Block, Dialect, MOST_WIRES, Op, Program, Register, Role};
use crate::qir;

const MOST_INCLUDES: usize = 64;
/// Reads OpenQASM 2 or 3 in any dialect, or our own QIR. `name` is for messages; includes are sought in the
/// working folder.
pub fn parse(name: &str, text: &str) -> Result<Program> {
    Ok(parse_in(Path::new(""), name, text)?.0)
}

/// Reads a file, or standard input where `path` is `-`. Includes are sought beside it.
pub fn read(path: &Path) -> Result<Program> {
    Ok(read_with_includes(path)?.0)
}

/// As [`read`], with the paths of the files that were included.
pub fn read_with_includes(path: &Path) -> Result<(Program, Vec<PathBuf>)> {
    let name =
        if path == Path::new("-") { "standard input".into() } else { path.to_string_lossy() };
    parse_in(path.parent().unwrap_or(path), &name, &files::read_text(path)?)
}

fn parse_in(folder: &Path, name: &str, text: &str) -> Result<(Program, Vec<PathBuf>)> {
    let included: [OnceCell<Source>; MOST_INCLUDES] = std::array::from_fn(|_| OnceCell::new());
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if qir::is_qir(text) {
        return Ok((qir::parse(name, text)?, Vec::new()));
    }
    if blanks::skip_blank(text).is_empty() {
        return Err(Error::input(format!("{name} holds no OpenQASM statement")));
    }
    let reader = Reader { included: &included, steps_left: FREE_STEPS, ..Reader::default() };
    let sources = || included.iter().filter_map(OnceCell::get);
    let program = reader.program(folder, text).map_err(|fault| {
        let included = sources().map(|source| (source.name.as_str(), source.text.as_str()));
        fault.locate([(name, text)].into_iter().chain(included))
    })?;
    Ok((program, sources().map(|source| source.name.as_str().into()).collect()))
}

impl<'a> Reader<'a> {
    fn program(mut self, folder: &Path, text: &'a str) -> Located<'a, Program> {
        self.load_library()?;
        self.gates.vendor = Some(Family::Braket);
        let mut main = Body::default();
        self.file(folder, text, &mut main)?;
        self.measure_results(&mut main)?;
        main.ops.splice(0..0, self.prologue);

        let mut symbols = self.symbols;
        if symbols.physical || symbols.qubits == 0 && self.stated_qubits > 0 {
            let size = symbols.qubits.max(self.stated_qubits.min(MOST_WIRES));
            symbols.qubit_registers.push(Register { name: "q".into(), size, clean: false });
            symbols.physical = true;
        }
        let stated: u64 = self.stated_bits.iter().map(|register| u64::from(register.size)).sum();
        if matches!(&symbols.bit_registers[..], [joined] if u64::from(joined.size) == stated) {
            symbols.bit_registers = self.stated_bits;
        }
        main.ops.push(Op::phase(main.phase));
        let main = Block::new("main", Role::Plain, symbols.qubit_registers, main.ops);
        let source = Some(match self.gates.vendor {
            Some(Family::Braket) => Dialect::Braket,
            Some(Family::Quantinuum) => Dialect::Quantinuum,
            _ if self.version_2 == Some(true) => Dialect::Qasm2,
            _ => Dialect::Qasm3,
        });
        let program = Program::new(main, symbols.bit_registers);
        let (parameters, dropped) = (self.parameters.into(), self.dropped.into());
        Ok(Program { physical: symbols.physical, parameters, source, dropped, ..program })
    }

    fn file(&mut self, folder: &Path, mut text: &'a str, main: &mut Body) -> Located<'a> {
        self.steps_left += STEPS_PER_BYTE * text.len();
        let mut role = Role::Plain;
        loop {
            let grammar = Grammar::new(self.version_2 == Some(true));
            self.plain_gates(grammar, &mut text, main);
            let Some(statement) = grammar.next(&mut text)? else { return Ok(()) };
            match statement.form {
                Form::Version(number) => self.version(number)?,
                Form::Include(file) => self.include(folder, file, main)?,
                Form::Gate(definition) => self.define(*definition, std::mem::take(&mut role))?,
                Form::Subroutine(definition) => self.define_subroutine(*definition)?,
                Form::Note if statement.at.starts_with("role ") => {
                    let named = Role::named(statement.at["role ".len()..].trim());
                    role = named.unwrap_or_default();
                }
                _ => self.run(&statement, main)?,
            }
            if let Some((_, at)) = self.jump {
                refuse!(at, "`{at}` has no loop or subroutine to leave");
            }
        }
    }

    fn version(&mut self, number: &'a str) -> Located<'a> {
        let version_2 = match number {
            "2" | "2.0" => true,
            "3" | "3.0" | "3.1" => false,
            _ => return Err(Fault::unsupported(number, &format!("OpenQASM {number}"))),
        };
        if self.version_2.replace(version_2).is_some_and(|settled| settled != version_2) {
            refuse!(number, "the text before this is in another version of OpenQASM");
        }
        if version_2 {
            self.gates.vendor.take_if(|vendor| *vendor == Family::Braket);
        }
        Ok(())
    }

    fn include(&mut self, folder: &Path, file: &'a str, main: &mut Body) -> Located<'a> {
        if let Some(family) = header_family(file) {
            self.version_2.get_or_insert(file.contains("lib1"));
            if self.gates.vendor != Some(Family::Quantinuum) {
                self.gates.vendor = Some(family);
            }
            return Ok(());
        }
        let path = folder.join(file);
        // Only plain files: a pipe or a device might never end.
        let Some(identity) = path.canonicalize().ok().filter(|path| path.is_file()) else {
            refuse!(file, "cannot include {}: there is no such file", path.display());
        };
        if self.open_files.contains(&identity) {
            refuse!(file, "`{file}` includes itself, directly or through other files");
        }
        let Some(slot) = self.included.iter().find(|slot| slot.get().is_none()) else {
            return Err(Fault::limit(
                file,
                format!("a circuit includes at most {MOST_INCLUDES} files"),
            ));
        };
        let text = files::read_text(&identity).map_err(|error| Fault::new(file, error))?;
        let source = slot.get_or_init(|| Source { name: path.display().to_string(), text });
        self.open_files.push(identity);
        self.file(files::folder_of(&path), &source.text, main)?;
        self.open_files.pop();
        Ok(())
    }
}
