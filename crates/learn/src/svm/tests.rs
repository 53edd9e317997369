//! The SVMs against LIBSVM's own driver, geometry and brute force.

use libsvm_rs::{KernelType, SvmNode, SvmParameter, SvmProblem, SvmType};
use proptest::prelude::*;
use qgibbs_anneal::bqm::SampleSet;
use qgibbs_support::progress::Silent;
use qgibbs_table::{Column, Conventions, Roles, Table};
use qgibbs_testing::cases;

use super::*;
use crate::model::Model;

fn dataset(points: &[[f64; 2]], y: &[f64]) -> Dataset {
    let feature = |name, j: usize| Column::numbers(name, points.iter().map(|p| p[j]).collect());
    let table =
        Table::new("t", vec![feature("a", 0), feature("b", 1), Column::numbers("y", y.to_vec())]);
    let roles = Roles { target: Some("y".into()), ..Roles::default() };
    Dataset::from_table(&table.unwrap(), &roles, Conventions::default(), &mut Default::default())
        .unwrap()
}

fn raw(kind: SvmKind, kernel: KernelName) -> SvmOptions {
    let options = SvmOptions { gamma: Some(0.5), coef0: 1.0, ..SvmOptions::default() };
    SvmOptions { kind, kernel, standardize: false, ..options }
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn scores_match_the_sparse_driver(
        points in prop::collection::vec(prop::array::uniform2(-1.5..1.5_f64), 20..60),
        kind in 0..3_usize,
        kernel in 0..3_usize,
    ) {
        let (kind, svm_type) = [
            (SvmKind::CSvc, SvmType::CSvc), (SvmKind::EpsilonSvr, SvmType::EpsilonSvr), (SvmKind::NuSvr, SvmType::NuSvr),
        ][kind];
        let (kernel, kernel_type) = [
            (KernelName::Linear, KernelType::Linear), (KernelName::Poly, KernelType::Polynomial), (KernelName::Rbf, KernelType::Rbf),
        ][kernel];
        let truth = |&[a, b]: &[f64; 2]| if kind == SvmKind::CSvc { f64::from(a * b + a > 0.1) } else { a * b + a };
        let labels: Vec<f64> = points.iter().map(truth).collect();
        let data = dataset(&points, &labels);
        let model = fit(&data, &raw(kind, kernel), &Silent).unwrap().model;
        let model = Model::from_json(&model.to_json().unwrap()).unwrap();

        let nodes = |point: &[f64; 2]| (1..).zip(*point).map(|(index, value)| SvmNode { index, value }).collect();
        let problem = SvmProblem { labels, instances: points.iter().map(nodes).collect() };
        let parameter = SvmParameter { svm_type, kernel_type, gamma: 0.5, coef0: 1.0, ..SvmParameter::default() };
        let peer = libsvm_rs::train::svm_train(&problem, &parameter);
        // The driver's positive class is the one that it meets first.
        let sign = if kind == SvmKind::CSvc && problem.labels[0] == 0.0 { -1.0 } else { 1.0 };
        let scores = model.map_scores(data.features(), |scores| sign * scores[0]);
        for (instance, ours) in problem.instances.iter().zip(scores) {
            let mut theirs = [0.0];
            libsvm_rs::predict::predict_values(&peer, instance, &mut theirs);
            prop_assert!((theirs[0] - ours).abs() < 0.02 * ours.abs().max(1.0));
        }
    }
}

#[test]
fn the_hard_margin_is_the_gap_between_the_classes() {
    let data = dataset(
        &[[0.0, 0.0], [0.0, 1.0], [0.01, 0.0], [0.01, 1.0], [3.0, 0.5]],
        &[0.0, 0.0, 1.0, 1.0, 1.0],
    );
    let fitted = fit(&data, &raw(SvmKind::HardMargin, KernelName::Linear), &Silent).unwrap();
    let Hyperplane { margin, weights, intercept } = fitted.hyperplane.unwrap();
    assert!((margin.unwrap() - 0.01).abs() < 1e-9 && (intercept + 1.0).abs() < 1e-6);
    assert!((weights["a"] - 200.0).abs() < 1.0);
}

#[test]
fn a_hard_margin_says_when_there_is_none() {
    let corners = [[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]];
    let xor = dataset(&corners, &[1.0, 1.0, 0.0, 0.0]);
    let refusal = |data, options| fit(data, &options, &Silent).unwrap_err().to_string();
    assert!(
        refusal(&xor, raw(SvmKind::HardMargin, KernelName::Linear)).contains("by a hyperplane")
    );
    let odd = SvmOptions { coef0: 0.0, ..raw(SvmKind::HardMargin, KernelName::Poly) };
    assert!(refusal(&xor, odd).contains("cannot be separated with this kernel"));
    let twins = dataset(&[[1.0, 2.0], [1.0, 2.0], [0.0, 0.0]], &[0.0, 1.0, 1.0]);
    assert!(refusal(&twins, raw(SvmKind::HardMargin, KernelName::Rbf)).contains("same features"));
    let curved = fit(&xor, &raw(SvmKind::HardMargin, KernelName::Rbf), &Silent).unwrap();
    assert_eq!(curved.grades.train, 1.0);
}

#[test]
fn the_qubo_is_the_penalized_dual_and_its_ground_state_classifies() {
    let points = [[0.0, 0.2], [0.4, -1.0], [1.5, 1.0], [2.0, 0.1], [-0.5, 0.5]];
    let y = [-1.0, -1.0, 1.0, 1.0, -1.0];
    let (data, options) = (dataset(&points, &y), raw(SvmKind::CSvc, KernelName::Rbf));
    let qubo = Qubo::new(&data, &options, Coding { bits: 2, penalty: Some(0.7) }).unwrap();
    let states: Vec<Vec<bool>> =
        (0..1 << 10).map(|bits| (0..10).map(|i| bits >> i & 1 == 1).collect()).collect();
    for state in &states {
        let alpha = |i: usize| (f64::from(state[2 * i]) + 2.0 * f64::from(state[2 * i + 1])) / 3.0;
        let mut energy = 0.7 * (0..5).map(|i| alpha(i) * y[i]).sum::<f64>().powi(2);
        for (i, a) in points.iter().enumerate() {
            energy -= alpha(i);
            for (j, b) in points.iter().enumerate() {
                let kernel = (-0.5 * ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2))).exp();
                energy += 0.5 * alpha(i) * alpha(j) * y[i] * y[j] * kernel;
            }
        }
        assert!((qubo.model.energy(state) - energy).abs() < 1e-12);
    }
    let samples = SampleSet::from_states(&qubo.model, states);
    let (fitted, _) = qubo.decode(&samples).unwrap();
    assert_eq!(fitted.grades.train, 1.0);
}
