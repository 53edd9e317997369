use std::path::Path;

use proptest::prelude::*;
use qgibbs_testing::cases;

use super::testing::{all_states, random_model};
use super::*;
use qgibbs_support::error::Result;

const LOSSLESS: [BqmFormat; 5] =
    [BqmFormat::BqmJson, BqmFormat::Bqm, BqmFormat::Coo, BqmFormat::Lp, BqmFormat::Cqm];

fn bytes_of(model: &Bqm, format: BqmFormat) -> Vec<u8> {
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
    for format in LOSSLESS {
        assert_eq!(parse(&bytes_of(&model, format)).unwrap(), model, "{format:?}");
    }
    assert_eq!(model.named_values(&[true; 8]).len(), 8);
}

#[test]
fn text_exports_keep_their_form() {
    let model = Bqm { linear: vec![1e-7, -3.0, 0.3, 1e22, 0.0, 1.0, 1.0, 2.5], ..awkward_model() };
    let texts =
        [BqmFormat::BqmJson, BqmFormat::Coo, BqmFormat::Lp].map(|format| bytes_of(&model, format));
    insta::assert_snapshot!(String::from_utf8(texts.join(&b'\n')).unwrap());
}

#[test]
fn every_truncation_is_refused() {
    for format in LOSSLESS {
        let bytes = bytes_of(&awkward_model(), format);
        let needless = match format {
            BqmFormat::BqmJson | BqmFormat::Lp => "\n",
            BqmFormat::Coo => "# end\n",
            _ => "",
        };
        for length in 0..bytes.len() - needless.len() {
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
    assert_eq!(parse(&bytes_of(&model, BqmFormat::Coo)).unwrap(), model);
}

#[test]
fn text_files_are_read_however_they_were_saved() {
    let model = awkward_model().with_cardinality(2).unwrap();
    let mut files =
        [BqmFormat::BqmJson, BqmFormat::Coo, BqmFormat::Lp].map(|it| bytes_of(&model, it)).to_vec();
    files.push(std::fs::read("../../fixtures/annealing/qbsolv.qubo").unwrap());
    for (index, file) in files.iter().enumerate() {
        let (text, clean) = (str::from_utf8(file).unwrap(), parse(file).unwrap());
        assert!(index == 3 || clean == model);
        for saved in [
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            format!("\u{feff}\n{}", text.replace('\n', " \t\n\n  ")).into_bytes(),
            text.trim_end().into(),
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ] {
            assert_eq!(parse(&saved).unwrap(), clean, "{}", saved.escape_ascii());
        }
    }
}

#[test]
fn coo_is_read_as_numpy_pandas_and_spreadsheets_write_it() {
    let clean = parse(b"# vartype=BINARY\n0 0 -1\n0 2 0.5\n").unwrap();
    for text in [
        "# vartype=BINARY\n0.000e+00 0.000e+00 -1.000e+00\n0.000e+00 2.000e+00 5.000e-01\n",
        "# vartype=BINARY,,\ni,j,bias\n0,0,-1\n0,2,0.5\n,,\n",
        "#Vartype: binary\n0, 0, -1 # linear\n\"0\",\"2\",\"0.5\"",
        "# vartype=Vartype.BINARY;;\n0;0;-1\n0;2;0,5\n",
    ] {
        assert_eq!(parse(text.as_bytes()).unwrap(), clean, "{text}");
    }
}

#[test]
fn lp_is_read_as_each_solver_writes_it() {
    let energies = |text: &str| {
        let model = parse(text.as_bytes()).unwrap();
        all_states(2).map(|state| model.energy(&state)).collect::<Vec<_>>()
    };
    for text in [
        "\\ENCODING=ISO-8859-1\nMinimize\n obj: - a + 2 b + [ 6 a*b ]/2 + 4\nSubject To\n\nBounds\n 0 <= a <= 1\nBinaries\n a b\nEnd",
        "Minimize\n  - x[0,1] + 4 Constant + [ 4 x[1] ^2 + 6 x[0,1] * x[1]] / 2\nSubject To\nBounds\n Constant = 1\nBinaries\n x[0,1] x[1]\nEnd\n",
        "\\* Pyomo *\\\nmin \nobj:\n-1 x(1)\n+2 x(2)\n+4 ONE\n+ [\n+6 x(1) * x(2)\n] / 2\ns.t.\nc_e:\n+1 ONE\n= 1\nbinary\n x(1)\n x(2)\nend\n",
        "MAXIMIZE a -2each - [6e0 each*a]/2 - 4\nBOUNDS a <= 1\n 1 >= each >= 0\nGENERAL a each\nEND",
    ] {
        assert_eq!(energies(text), [4.0, 3.0, 6.0, 8.0], "{text}");
    }
}

#[test]
fn a_constraint_on_the_size_becomes_a_penalty_that_keeps_its_subsets_energies() {
    let model = random_model(6, 0.7, 0).with_cardinality(2).unwrap();
    let lp = String::from_utf8(bytes_of(&model, BqmFormat::Lp)).unwrap();
    let lp = lp.replace("Subject To", "Subject To\n size: _0 + _1 + _2 + _3 + _4 + _5 = 2");
    for bytes in [bytes_of(&model, BqmFormat::Cqm), lp.into_bytes()] {
        let read = parse(&bytes).unwrap();
        let is_pair = |state: &Vec<bool>| state.iter().filter(|&&set| set).count() == 2;
        assert_eq!(read.cardinality(), Some(2));
        assert!(
            all_states(6)
                .filter(is_pair)
                .all(|it| (read.energy(&it) - model.energy(&it)).abs() < 1e-12)
        );
        assert!(is_pair(
            &all_states(6).min_by(|a, b| read.energy(a).total_cmp(&read.energy(b))).unwrap()
        ));
    }
}

#[test]
fn text_that_is_no_qubo_is_refused_with_its_cause() {
    let messages = [
        "Minimize\n a + b\nBinary\n a\nEnd",
        "Minimize\n a + b\nSubject To\n cap: a + 2 b <= 2\nBinary\n a b\nEnd",
        "Minimize\n a + [ a * b ]\nBinary\n a b\nEnd",
        "Minimize\n a b\nBinary\n a b\nEnd",
        "Minimize\n a + b\nBinary\n a",
        "p qubo 0 99999999999 2 1\n0 0 1\n1 1 1\n",
        "c no counts\n0 0 1\n",
        "# vartype=SPIN\n0,0,1,0.5\n",
        "# vartype=SPIN\n0.5 1 1\n",
    ]
    .map(|text| parse(text.as_bytes()).unwrap_err().to_string());
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn packed_samples_keep_their_tuple_labels() {
    let set =
        SampleSet::read(Path::new("../../fixtures/annealing/tuple_labels.sampleset.json")).unwrap();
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
        for format in LOSSLESS.into_iter().chain([BqmFormat::IsingJson]) {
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
        for format in LOSSLESS {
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
