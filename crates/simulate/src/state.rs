//! The quantum state: sparse at first, and dense once it has filled up.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use num_complex::Complex64;
use qgibbs_circuit::ir::{Gate, Kind, Qubit};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, parameter};
use serde::Serialize;

use super::dense::Dense;
use super::schedule::{self, Target};
use super::sparse::{Drift, Full, Keys, Memos, Pending, Sparse, Tape, Vectors, bit};

pub const MOST_STEPS: u128 = 10_000_000_000;

/// A dense state is the faster one from one non-zero amplitude in this many.
const DENSE_FILL: usize = 128;
/// The most gates that are reordered together.
const BACKLOG: usize = 1 << 18;
/// The most amplitudes in which a block's subspace is sought.
const MOST_TAGGED: usize = 1 << 20;
/// What rounding to double precision can add to the state's error with one gate.
const ROUNDING: f64 = f64::EPSILON;
pub const GIB: f64 = (1u64 << 30) as f64;

/// How the state is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Sparse at first, and dense once the state has filled up
    #[default]
    Auto,
    /// Only the non-zero amplitudes
    Sparse,
    /// Every amplitude
    Dense,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub method: Method,
    pub bytes: f64,
    /// As much of `bytes` as the system would grant.
    pub granted: f64,
    /// Up to this many amplitudes the state stays sparse, however full it is.
    pub stay_sparse: usize,
    /// The operations to come, by which a dense state's work is foreseen.
    pub steps: u128,
    /// In the units of [`Sparse::work`].
    pub work: f64,
}

impl Limits {
    fn dense_bytes(qubits: u32) -> f64 {
        16.0 * f64::from(qubits).exp2()
    }

    /// Whether a dense state on `qubits` is allowed, fits the memory and would finish.
    pub fn allow_dense(&self, qubits: u32) -> bool {
        self.method != Method::Sparse
            && Self::dense_bytes(qubits) <= self.bytes
            && self.steps as f64 * f64::from(qubits).exp2() / 8.0 <= self.work
    }

    /// The amplitudes past which a sparse state becomes dense, or is refused.
    fn capacity(&self, qubits: u32) -> usize {
        match self.allow_dense(qubits) {
            true => ((1 << qubits) / DENSE_FILL).max(self.stay_sparse),
            false => self.sparse_capacity(qubits),
        }
    }

    /// The amplitudes that can still branch within the memory, working copies included.
    fn sparse_capacity(&self, qubits: u32) -> usize {
        (self.bytes.min(self.granted) / (400.0 + f64::from(qubits))) as usize
    }

    fn refusal(&self, qubits: u32) -> Error {
        let dense = Self::dense_bytes(qubits);
        if self.method != Method::Sparse && dense <= self.bytes {
            return Error::limit(format!(
                "the circuit is too long to simulate: {} operations on all 2^{qubits} amplitudes",
                self.steps
            ));
        }
        let (sparse, gib) = (self.sparse_capacity(qubits), self.bytes / GIB);
        let cause = match self.method {
            Method::Dense => String::new(),
            _ => format!("it has over {sparse} non-zero amplitudes, and "),
        };
        let size = match dense / GIB {
            size @ ..1e6 => format!("{size} GiB"),
            _ => format!("2^{} bytes", qubits + 4),
        };
        let cause = format!("{cause}all amplitudes of its {qubits} qubits take {size}");
        if self.granted < self.bytes && self.method != Method::Dense {
            return Error::limit(format!(
                "the state is too large for the {:.1} GiB of memory that the system grants: {cause}",
                self.granted / GIB
            ));
        }
        Error::limit(format!("the state is too large for {gib} GiB of memory: {cause}"))
            .with_help(message!(parameter("max_memory"), " sets the limit, in GiB"))
    }
}

enum Form {
    Sparse(Box<Sparse>),
    Dense(Dense),
}

pub struct State {
    qubits: u32,
    form: Form,
    limits: Limits,
    /// The gates since one that would have added amplitudes.
    backlog: Vec<Gate>,
    promise_in_backlog: bool,
    /// Apart from what the sparse form has added.
    drift: Drift,
}

impl State {
    pub fn zero(qubits: u32, limits: Limits) -> Result<Self> {
        Self::new(qubits, &Keys::zeros(qubits as usize, 1), limits)
    }

    /// The even superposition of the distinct basis states `keys`.
    pub fn new(qubits: u32, keys: &Keys, limits: Limits) -> Result<Self> {
        let amplitudes = vec![(keys.len() as f64).sqrt().recip().into(); keys.len()];
        let mut sparse = Sparse::new(qubits, keys, amplitudes);
        sparse.capacity = limits.capacity(qubits);
        let mut state = Self::of(sparse, limits);
        if limits.method == Method::Dense {
            state.densify()?;
        }
        Ok(state)
    }

    /// The dense state with these amplitudes, by their indices, and no others.
    pub fn dense(
        qubits: u32,
        amplitudes: impl Iterator<Item = (usize, Complex64)>,
        limits: Limits,
    ) -> Result<Self> {
        let dense = limits.allow_dense(qubits).then(|| Dense::new(qubits, amplitudes)).flatten();
        let form = Form::Dense(dense.ok_or_else(|| limits.refusal(qubits))?);
        Ok(Self { form, ..Self::zero(qubits, Limits { method: Method::Sparse, ..limits })? })
    }

    fn of(sparse: Sparse, limits: Limits) -> Self {
        let (qubits, form) = (sparse.qubits(), Form::Sparse(Box::new(sparse)));
        let (backlog, drift) = (Vec::new(), Drift::default());
        Self { qubits, form, limits, backlog, promise_in_backlog: false, drift }
    }

    /// `vectors` side by side on the first `width` qubits, in a state that stays sparse.
    pub fn tagged(width: u32, vectors: &Vectors, limits: Limits) -> Self {
        let mut sparse = Sparse::tagged(width, vectors);
        sparse.capacity = limits.capacity(width).min(MOST_TAGGED);
        Self::of(sparse, Limits { method: Method::Sparse, ..limits })
    }

    /// The reverse of [`Self::tagged`].
    pub fn untagged(&mut self, width: u32) -> Option<Vectors> {
        self.either(|sparse| sparse.untagged(width).map(Some), |_| None).ok()?
    }

    /// Applies the linear map `change` to `qubits`, unless that gives up or the state is dense.
    pub fn transform(
        &mut self,
        qubits: &[Qubit],
        change: impl FnOnce(&Vectors) -> Option<Vectors>,
    ) -> Result<bool> {
        self.either(|sparse| sparse.transform(qubits, change), |_| false)
    }

    pub fn qubits(&self) -> u32 {
        self.qubits
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    pub(crate) fn note_dropped(&mut self, norm: f64) {
        self.drift.dropped += norm;
    }

    /// How far the state can be from the exact one, as long as no subspace stood in for gates.
    pub fn drift(&self) -> Drift {
        let Drift { rounded, dropped } = self.sparse().map_or_else(Drift::default, |s| s.drift);
        Drift { rounded: rounded + self.drift.rounded, dropped: dropped + self.drift.dropped }
    }

    pub fn sparse(&self) -> Option<&Sparse> {
        if let Form::Sparse(sparse) = &self.form { Some(sparse) } else { None }
    }

    fn densify(&mut self) -> Result<()> {
        let Form::Sparse(sparse) = &mut self.form else { return Ok(()) };
        if !self.limits.allow_dense(self.qubits) {
            return Err(self.limits.refusal(self.qubits));
        }
        let (keys, amplitudes) = sparse.read_stored(&(0..self.qubits).collect::<Vec<_>>());
        let indices = keys.iter().map(|key| key[0] as usize);
        let mut dense = Dense::new(self.qubits, indices.zip(amplitudes.iter().copied()))
            .ok_or_else(|| {
                let gib = Limits::dense_bytes(self.qubits) / GIB;
                Error::limit(format!("the system refuses the {gib} GiB that the state takes"))
            })?;
        for pending in sparse.pending() {
            match pending {
                Pending::Turn(qubit, matrix) => dense.turn(qubit, &matrix),
                Pending::Gate(gate) => dense.gate(&gate),
            }
        }
        self.drift = self.drift();
        self.form = Form::Dense(dense);
        Ok(())
    }

    /// Does one thing to the state, in its sparse form if that has room.
    fn either<T>(
        &mut self,
        on_sparse: impl FnOnce(&mut Sparse) -> Result<T, Full>,
        on_dense: impl FnOnce(&mut Dense) -> T,
    ) -> Result<T> {
        self.clear_backlog()?;
        if let Form::Sparse(sparse) = &mut self.form {
            if sparse.work as f64 > self.limits.work {
                return Err(Error::limit("the circuit is too long to simulate"));
            }
            if let Ok(result) = on_sparse(sparse) {
                return Ok(result);
            }
            self.densify()?;
        }
        let Form::Dense(dense) = &mut self.form else { unreachable!("it was just made dense") };
        Ok(on_dense(dense))
    }

    fn clear_backlog(&mut self) -> Result<()> {
        if self.backlog.is_empty() {
            return Ok(());
        }
        self.promise_in_backlog = false;
        schedule::apply(&std::mem::take(&mut self.backlog), self.qubits, self)
    }

    /// Applies a one-qubit gate, a CX, CZ or swap, or a three-qubit gate.
    pub fn gate(&mut self, gate: &Gate) -> Result<()> {
        if gate.kind.arity() == 1 && !matches!(gate.kind, Kind::X | Kind::Z) {
            self.drift.rounded += ROUNDING;
        }
        if !self.backlog.is_empty() || !self.try_gate(gate) {
            self.promise_in_backlog |= matches!(gate.kind, Kind::And | Kind::Unand);
            self.backlog.push(*gate);
        }
        if self.backlog.len() < BACKLOG { Ok(()) } else { self.clear_backlog() }
    }

    /// Runs `tape`, whose slot `i` is `qubits[i]`. If the state is dense, or the tape finds a qubit
    /// set that should be 0, it returns `false` and leaves the state as it was.
    pub(crate) fn run_tape(
        &mut self,
        tape: &Arc<Tape>,
        qubits: &[Qubit],
        inverse: bool,
        memos: &mut Memos,
    ) -> Result<bool> {
        self.either(|sparse| sparse.run_tape(tape, qubits, inverse, memos), |_| false)
    }

    /// The first of `qubits` that is not 0 throughout. A dense state is not checked.
    pub(crate) fn first_set(&mut self, qubits: &[Qubit]) -> Result<Option<usize>> {
        if qubits.is_empty() {
            return Ok(None);
        }
        self.either(|sparse| sparse.first_set(qubits), |_| None)
    }

    /// Whether each AND and un-AND so far had its target at 0. A dense state is not checked.
    pub(crate) fn promises_kept(&mut self) -> Result<bool> {
        if self.promise_in_backlog {
            self.clear_backlog()?;
        }
        Ok(if let Form::Sparse(sparse) = &mut self.form { sparse.promises_kept() } else { true })
    }

    /// The probabilities of reading 0 and 1 from `qubit`.
    pub fn odds(&mut self, qubit: Qubit) -> Result<[f64; 2]> {
        self.either(|sparse| sparse.odds(qubit), |dense| dense.odds(qubit))
    }

    /// Keeps the states in which `qubit` is `value`, times `scale`. Call [`Self::odds`] first.
    pub fn project(&mut self, qubit: Qubit, value: bool, scale: f64) {
        match &mut self.form {
            Form::Sparse(sparse) => sparse.project(qubit, value, scale),
            Form::Dense(dense) => dense.project(qubit, value, scale),
        }
    }

    /// Whether this many `shots`, which may be infinite, are known to find more than `most` values
    /// of `qubits`, without drawing or listing those.
    pub(crate) fn surely_exceeds(
        &mut self,
        most: usize,
        qubits: &[Qubit],
        shots: f64,
    ) -> Result<bool> {
        if f64::min(shots, (qubits.len() as f64).exp2()) <= most as f64 {
            return Ok(false);
        }
        if shots.is_infinite()
            && (self.either(|sparse| Ok(sparse.coins(qubits)), |_| 0)? as f64).exp2() > most as f64
        {
            return Ok(true);
        }
        let are_all = qubits.len() == self.qubits as usize;
        let listing = self.listing(qubits)?;
        let mask = match &listing {
            _ if are_all => usize::MAX,
            Listing::Dense(dense, _) => dense.mask(qubits),
            Listing::Sparse(..) => return Ok(false),
        };
        // Each value counts with a lower bound on its chance of being drawn. Their number then
        // falls short of the sum by ten standard deviations at the very most.
        let margin = if shots.is_finite() { 10.0 * (most as f64).sqrt() + 50.0 } else { 0.0 };
        let (mut seen, mut expected) = (FixedBitSet::with_capacity(listing.len()), 0.0);
        Ok(listing.non_zero().filter(|(state, _)| !seen.put(state & mask)).any(|(_, amplitude)| {
            expected += 1.0 - 1.0 / (1.0 + shots * amplitude.norm_sqr());
            expected > most as f64 + margin
        }))
    }

    /// The basis states as far as `qubits` show them. Unless those are all the qubits, only the
    /// magnitudes summed over equal values have a meaning.
    pub fn listing<'a>(&'a mut self, qubits: &'a [Qubit]) -> Result<Listing<'a>> {
        self.either(|sparse| sparse.expose(qubits), Dense::settle)?;
        Ok(match &mut self.form {
            Form::Sparse(sparse) => {
                let (keys, amplitudes) = sparse.read_stored(qubits);
                Listing::Sparse(keys, amplitudes)
            }
            Form::Dense(dense) => Listing::Dense(dense, qubits),
        })
    }
}

impl Target for State {
    fn try_gate(&mut self, gate: &Gate) -> bool {
        match &mut self.form {
            Form::Sparse(sparse) => sparse.work as f64 <= self.limits.work && sparse.try_gate(gate),
            Form::Dense(dense) => {
                dense.gate(gate);
                true
            }
        }
    }

    fn force_one(&mut self, gates: &[Gate]) -> Result<usize> {
        let choice = match &mut self.form {
            Form::Sparse(sparse) => sparse.prepare_to_grow(gates),
            Form::Dense(_) => 0,
        };
        self.either(|sparse| sparse.gate(&gates[choice]), |dense| dense.gate(&gates[choice]))?;
        Ok(choice)
    }
}

pub enum Listing<'a> {
    Sparse(Keys, &'a [Complex64]),
    Dense(&'a Dense, &'a [Qubit]),
}

impl Listing<'_> {
    #[expect(clippy::len_without_is_empty, reason = "a state is never empty")]
    pub fn len(&self) -> usize {
        match self {
            Self::Sparse(_, amplitudes) => amplitudes.len(),
            Self::Dense(dense, _) => dense.len(),
        }
    }

    #[inline]
    pub fn amplitude(&self, state: usize) -> Complex64 {
        match self {
            Self::Sparse(_, amplitudes) => amplitudes[state],
            Self::Dense(dense, _) => dense.amplitude(state),
        }
    }

    /// The value in `state` of the listed qubit number `place`.
    #[inline]
    pub fn bit(&self, state: usize, place: usize) -> bool {
        match self {
            Self::Sparse(keys, _) => bit(keys.get(state), place),
            Self::Dense(dense, qubits) => dense.bit(state, qubits[place]),
        }
    }

    /// The norm of what [`Self::non_zero`] leaves out.
    pub fn negligible_norm(&self) -> f64 {
        let weights = (0..self.len()).map(|state| self.amplitude(state).norm_sqr());
        weights.filter(|&weight| weight < super::sparse::NEGLIGIBLE).sum::<f64>().sqrt()
    }

    /// The states that are more than rounding noise, with their amplitudes.
    pub fn non_zero(&self) -> impl Iterator<Item = (usize, Complex64)> {
        (0..self.len())
            .map(|state| (state, self.amplitude(state)))
            .filter(|(_, amplitude)| amplitude.norm_sqr() >= super::sparse::NEGLIGIBLE)
    }
}
