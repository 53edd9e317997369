//! Pragmas. Braket's ask for results and apply matrices; the others change no outcome.

use num_complex::Complex64;

use super::apply::has_repeats;
use super::blanks::skip_blank;
use super::body::Body;
use super::fault::{Fault, Located, refuse};
use super::reader::{Basis, Reader};
use super::syntax::{Grammar, after, after_word};
use crate::ir::{Angle, Gate, Kind, Matrix2, Op, Qubit};

const WIDEST_MATRIX: usize = 6;

impl Basis {
    /// The gates that turn its +1 eigenstate into |0⟩.
    fn rotation(self, qubit: Qubit) -> Vec<Gate> {
        let on = |kind| Gate::fixed(kind, &[qubit]);
        match self {
            Self::I | Self::Z => Vec::new(),
            Self::X => vec![on(Kind::H)],
            Self::Y => vec![on(Kind::Sdg), on(Kind::H)],
            Self::H => vec![Gate::rotation(Kind::Ry, -Angle::QUARTER_PI, qubit)],
        }
    }
}

/// The first word of `text`, and what follows it.
fn first_word(text: &str) -> (&str, &str) {
    let text = skip_blank(text);
    text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()))
}

impl<'a> Reader<'a> {
    pub(super) fn pragma(&mut self, line: &'a str, out: &mut Body) -> Located<'a> {
        match after_word(line, "braket").map(first_word) {
            Some(("verbatim", _)) => {}
            Some(("result", rest)) => self.result(rest)?,
            Some(("unitary", rest)) => self.unitary(rest, line, out)?,
            Some((kind, _)) => {
                return Err(Fault::unsupported(line, &format!("`#pragma braket {kind}`")));
            }
            None => self.drop_with_remark("a pragma"),
        }
        Ok(())
    }

    fn result(&mut self, text: &'a str) -> Located<'a> {
        let (kind, mut rest) = first_word(text);
        match kind {
            "state_vector" | "amplitude" | "density_matrix" => {
                self.drop_with_remark("a request for amplitudes");
                return Ok(());
            }
            "probability" => return self.observe(Basis::Z, rest, kind),
            "sample" | "expectation" | "variance" => {}
            _ => return Err(Fault::unsupported(kind, &format!("the result type `{kind}`"))),
        }
        loop {
            let (name, targets) = first_word(rest);
            let Ok(basis) = name.parse() else {
                return Err(Fault::unsupported(
                    skip_blank(rest),
                    "observables other than products of x, y, z, h and i",
                ));
            };
            let enclosed = after(targets, "(").and_then(|inside| inside.split_once(')'));
            let (targets, tail) = enclosed.unwrap_or((targets, &targets[targets.len()..]));
            self.observe(basis, targets, name)?;
            if skip_blank(tail).is_empty() {
                return Ok(());
            }
            rest = after(tail, "@").unwrap_or(tail);
        }
    }

    /// The qubits that `text` lists, or all of them.
    fn targets(&mut self, mut text: &'a str) -> Located<'a, Vec<Qubit>> {
        if skip_blank(after_word(text, "all").unwrap_or(text)).is_empty() {
            self.spend(self.symbols.qubits as usize, text)?;
            return Ok((0..self.symbols.qubits).collect());
        }
        let mut qubits = Vec::new();
        loop {
            let listed = self.qubits(&Grammar::new(false).next_operand(&mut text)?)?;
            self.spend(listed.len(), text)?;
            qubits.extend(listed.iter());
            match after(text, ",") {
                Some(rest) => text = rest,
                None if skip_blank(text).is_empty() => return Ok(qubits),
                None => return Err(Fault::expected(text, ",")),
            }
        }
    }

    fn observe(&mut self, basis: Basis, targets: &'a str, at: &'a str) -> Located<'a> {
        for qubit in self.targets(targets)? {
            let known = self.observed.entry(qubit).or_insert(basis);
            if *known == Basis::I {
                *known = basis;
            } else if ![*known, Basis::I].contains(&basis) {
                refuse!(
                    at,
                    "the results ask for qubit {qubit} in two bases, and a circuit measures it in one"
                );
            }
        }
        Ok(())
    }

    /// Measures the qubits that results name, in their order, into a register `result`.
    pub(super) fn measure_results(&mut self, out: &mut Body) -> Located<'a> {
        let bits = self.symbols.allot(false, "result", Some(self.observed.len() as i128))?;
        let turns = self.observed.iter().flat_map(|(&qubit, basis)| basis.rotation(qubit));
        out.ops.extend(turns.map(Op::Gate));
        out.ops.extend(
            self.observed.keys().zip(bits.iter()).map(|(&qubit, bit)| Op::Measure { qubit, bit }),
        );
        Ok(())
    }

    /// Clears the matrix's entries one at a time, by rotations between states that differ in one
    /// qubit. The first qubit is the highest bit of an index.
    fn unitary(&mut self, text: &'a str, at: &'a str, out: &mut Body) -> Located<'a> {
        let Some((entries, targets)) = after(text, "(").and_then(|inside| inside.split_once(')'))
        else {
            refuse!(at, "`unitary` takes a matrix in brackets, and then its qubits")
        };
        let qubits = self.targets(targets)?;
        if qubits.len() > WIDEST_MATRIX {
            return Err(Fault::limit(
                at,
                format!("a matrix acts on at most {WIDEST_MATRIX} qubits"),
            ));
        }
        let size = 1usize << qubits.len();
        let entries: Option<Vec<Complex64>> = entries.split(',').map(complex).collect();
        let Some(entries) =
            entries.filter(|all| all.len() == size * size && size > 1 && !has_repeats(&qubits))
        else {
            refuse!(
                at,
                "`unitary` takes {size} rows of {size} numbers for these qubits, which must differ"
            )
        };
        let mut rows: Vec<Vec<Complex64>> = entries.chunks(size).map(<[_]>::to_vec).collect();
        let gray = |place: usize| place ^ place >> 1;
        let mut steps = Vec::new();
        for column in 0..size - 1 {
            for place in (column + 1..size).rev() {
                let (keep, clear) = (gray(place - 1), gray(place));
                let (a, b) = (rows[keep][gray(column)], rows[clear][gray(column)]);
                let norm = a.norm().hypot(b.norm());
                let mut turn: Matrix2 = [[a.conj() / norm, b.conj() / norm], [-b / norm, a / norm]];
                if column == size - 2 {
                    // The last rotation also clears the phase that is left on the last state.
                    let left = turn[1][0] * rows[keep][clear] + turn[1][1] * rows[clear][clear];
                    turn[1] = turn[1].map(|entry| entry * Complex64::cis(-left.arg()));
                } else if b == Complex64::ZERO && (a.arg() == 0.0 || place > column + 1) {
                    continue;
                }
                let [kept, cleared] = rows.get_disjoint_mut([keep, clear]).expect("two rows");
                for (upper, lower) in kept.iter_mut().zip(cleared) {
                    [*upper, *lower] = turn.map(|row| row[0] * *upper + row[1] * *lower);
                }
                steps.push((keep, clear, turn));
            }
        }
        let is_unit = |(row, entries): (usize, &Vec<Complex64>)| {
            entries
                .iter()
                .enumerate()
                .all(|(at, entry)| (entry - f64::from(at == row)).norm() < 1e-6)
        };
        if !rows.iter().enumerate().all(is_unit) {
            refuse!(at, "the matrix is not unitary");
        }
        let qubit_of = |bit: usize| qubits[qubits.len() - 1 - bit];
        for (keep, clear, turn) in steps.into_iter().rev() {
            let target = (keep ^ clear).trailing_zeros() as usize;
            let controls: Vec<Qubit> =
                (0..qubits.len()).filter(|&bit| bit != target).map(qubit_of).collect();
            // These flips take `keep` to all ones but for a 0 on the target.
            let flipped =
                (0..qubits.len()).filter(|&bit| (keep >> bit & 1 == 1) == (bit == target));
            let undone = [0, 1].map(|row| [0, 1].map(|column| turn[column][row].conj()));
            self.synthesize(&mut out.ops, at, |out| {
                flipped.clone().for_each(|bit| out.push(Kind::X, &[qubit_of(bit)]));
                out.matrix(&controls, qubit_of(target), &undone);
                flipped.for_each(|bit| out.push(Kind::X, &[qubit_of(bit)]));
            })?;
        }
        out.deepen(1, at)
    }
}

/// Reads an entry such as `[0.5 - 1.0im`, without the brackets of its row.
fn complex(entry: &str) -> Option<Complex64> {
    let bare: String = entry.chars().filter(|c| !c.is_whitespace() && !"[]".contains(*c)).collect();
    bare.replace("im", "i").parse().ok()
}
