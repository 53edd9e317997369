use std::path::Path;

use proptest::prelude::*;

use super::testing::{all_states, random_model};
use super::*;
use crate::support::testing::cases;

fn bytes_of(model: &Bqm, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    model.write_to(&mut bytes, format).unwrap();
    bytes
}

fn parse(bytes: &[u8]) -> Result<Bqm> {
    Bqm::from_bytes(Path::new("m"), bytes, None)
}

fn awkward_model() -> Bqm {
    let labels = r#"["vartype=SPIN", "größe\n😀", [4, "k"], 7, "7", "end", "a b", "a_b"]"#;
    let linear = vec![1e-7, -3.0, 0.1 + 0.2, 1e22, 0.0, 16_777_217.0, -5e-324, 2.5];
    let quadratic = vec![(1, 0, 1e-5), (2, 7, -1.0 / 3.0)];
    Bqm::new(serde_json::from_str(labels).unwrap(), Vartype::Binary, linear, quadratic, -0.1)
        .unwrap()
}

#[test]
fn awkward_labels_and_biases_return_bit_for_bit() {
    let model = awkward_model();
    for format in [Format::BqmJson, Format::Bqm, Format::Coo] {
        assert_eq!(parse(&bytes_of(&model, format)).unwrap(), model, "{format:?}");
    }
    assert_eq!(model.named_values(&[true; 8]).len(), 8);
}

#[test]
fn text_exports_keep_their_form() {
    let model = Bqm { linear: vec![1e-7, -3.0, 0.3, 1e22, 0.0, 1.0, 1.0, 2.5], ..awkward_model() };
    let texts = [Format::BqmJson, Format::Coo, Format::Lp].map(|format| bytes_of(&model, format));
    insta::assert_snapshot!(String::from_utf8(texts.join(&b'\n')).unwrap());
}

#[test]
fn every_truncation_is_refused() {
    for format in [Format::BqmJson, Format::Bqm, Format::Coo] {
        let bytes = bytes_of(&awkward_model(), format);
        let whole = if format == Format::BqmJson { bytes.len() - 1 } else { bytes.len() };
        for length in 0..whole {
            assert!(parse(&bytes[..length]).is_err(), "{format:?} cut to {length} bytes");
        }
    }
}

#[test]
fn repeated_pairs_add_up_and_squares_fold_away() {
    let terms = vec![(0, 1, 1.0), (1, 1, 4.0), (1, 0, 2.0)];
    let model = |vartype| Bqm::new(Label::range(2), vartype, vec![0.0; 2], terms.clone(), 0.0);
    let (binary, spin) = (model(Vartype::Binary).unwrap(), model(Vartype::Spin).unwrap());
    assert_eq!((binary.quadratic(), binary.linear()), (&[(0, 1, 3.0)][..], &[0.0, 4.0][..]));
    assert_eq!((spin.linear(), spin.offset()), (&[0.0, 0.0][..], 4.0));
}

#[test]
fn coo_takes_the_numbers_that_dimod_drops_and_any_indices() {
    let model = parse(b"\xEF\xBB\xBF# vartype=SPIN\r\n5 5 1e-05\r\n\r\n900\t5  3.\r\n").unwrap();
    assert_eq!(model.labels(), [Label::from(5), Label::from(900)]);
    assert_eq!((model.linear(), model.quadratic()), (&[1e-5, 0.0][..], &[(0, 1, 3.0)][..]));
    assert_eq!(parse(&bytes_of(&model, Format::Coo)).unwrap(), model);
}

#[test]
fn packed_samples_keep_their_tuple_labels() {
    let set = SampleSet::read(Path::new("fixtures/annealing/tuple_labels.sampleset.json")).unwrap();
    assert_eq!(keys_of(&set.labels), ["(4, 1)", "k", "(0, 7)"]);
    let sample = set.lowest();
    assert_eq!(
        (&sample.state[..], sample.energy, sample.occurrences),
        (&[false, true, true][..], -2.5, 4)
    );
    let text = serde_json::to_string(&set.serializable(true)).unwrap();
    assert_eq!(SampleSet::parse(&text).unwrap(), set);
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn every_form_keeps_every_energy(variables in 0..7usize, seed in 0..1000u64) {
        let model = random_model(variables, 0.6, seed);
        for format in [Format::BqmJson, Format::IsingJson, Format::Bqm, Format::Coo] {
            let back = parse(&bytes_of(&model, format)).unwrap();
            for state in all_states(variables) {
                prop_assert!((back.energy(&state) - model.energy(&state)).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn samples_return_packed_or_plain(
        states in (1..70usize).prop_flat_map(|n| prop::collection::vec(prop::collection::vec(any::<bool>(), n), 1..5)),
        seed in 0..2u64,
        packed: bool,
    ) {
        let set = SampleSet::from_states(&random_model(states[0].len(), 0.1, seed), states);
        let text = serde_json::to_string(&set.serializable(packed)).unwrap();
        prop_assert_eq!(SampleSet::parse(&text).unwrap(), set);
    }

    #[test]
    fn a_damaged_byte_never_panics(changes in prop::collection::vec((0..4000usize, any::<u8>()), 20)) {
        for format in [Format::BqmJson, Format::Bqm, Format::Coo] {
            for &(at, byte) in &changes {
                let mut bytes = bytes_of(&awkward_model(), format);
                let at = at % bytes.len();
                bytes[at] = byte;
                if let Ok(model) = parse(&bytes) {
                    prop_assert!(model.energy(&vec![true; model.variables()]).is_finite());
                }
            }
        }
    }
}
