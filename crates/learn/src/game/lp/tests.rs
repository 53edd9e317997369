//! The exact solvers against their certificates, the paper's results and known optima.

use proptest::prelude::*;
use qgibbs_table::Matrix;
use qgibbs_table::generate::{GenerateOptions, Kind, generate};
use qgibbs_testing::cases;

use super::*;

fn solved(kind: Kind, options: GenerateOptions, lambda: f64) -> (SvmProblem, SvmSolution) {
    let data = generate(kind, &options).unwrap().dataset().unwrap();
    let positive: Vec<bool> = data.target().numbers().unwrap().iter().map(|&y| y > 0.0).collect();
    let problem =
        SvmProblem::new(data.features().clone().into(), &positive, false, lambda).unwrap();
    let solution = problem.solve_exact(None).unwrap();
    (problem, solution)
}

fn sized(rows: usize, features: usize, seed: u64) -> GenerateOptions {
    GenerateOptions {
        rows: Some(rows),
        features: Some(features),
        seed,
        ..GenerateOptions::default()
    }
}

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() < 1e-7
}

fn any_problem() -> impl Strategy<Value = SvmProblem> {
    let entry = || prop_oneof![(-2..=2).prop_map(f64::from), -3.0..3.0];
    (1..25_usize, 1..30_usize, 0.001..0.6).prop_flat_map(move |(rows, features, lambda)| {
        prop::collection::vec(entry(), rows * features)
            .prop_map(move |z| SvmProblem::from_rows(features, z, lambda))
    })
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn the_dual_certifies_the_exact_weights(problem in any_problem()) {
        let SvmSolution { beta, alpha } = problem.solve_exact(None).unwrap();
        let hinge = |row: Vec<f64>| (1.0 - row.iter().zip(&beta).map(|(z, b)| z * b).sum::<f64>()).max(0.0);
        let plain = (0..problem.rows).map(|row| hinge(problem.row(row))).sum::<f64>() / problem.rows as f64
            + problem.lambda * beta.iter().map(|b| b.abs()).sum::<f64>();
        prop_assert!(close(problem.objective(&beta), plain));
        prop_assert!(close(problem.lower_bound(&alpha), plain));
    }

    #[test]
    fn no_alpha_bounds_above_the_optimum(problem in any_problem(), alpha in prop::collection::vec(0.0..5.0, 25)) {
        let optimum = problem.objective(&problem.solve_exact(None).unwrap().beta);
        prop_assert!(problem.lower_bound(&alpha[..problem.rows]) <= optimum + 1e-9);
    }

    #[test]
    fn a_restricted_solve_is_the_optimum_of_those_columns(problem in any_problem()) {
        let only: Vec<usize> = (0..problem.features).step_by(3).collect();
        let z = (0..problem.rows).flat_map(|row| problem.row(row).into_iter().step_by(3));
        let narrow = SvmProblem::from_rows(only.len(), z.collect(), problem.lambda);
        let SvmSolution { beta, alpha } = problem.solve_exact(Some(&only)).unwrap();
        prop_assert!(beta.iter().enumerate().all(|(j, &weight)| j % 3 == 0 || weight == 0.0));
        prop_assert!(close(problem.objective(&beta), narrow.lower_bound(&alpha)));
    }

    #[test]
    fn neither_player_gains_by_leaving_the_equilibrium(game in any_problem()) {
        let names = |count: usize| (0..count).map(|name| name.to_string()).collect();
        let matrix = Matrix { row_names: names(game.rows), column_names: names(game.features), entries: ndarray::Array2::from_shape_vec((game.rows, game.features), game.entries().collect()).unwrap() };
        let payoff::Equilibrium { row_strategy, column_strategy } = solve_game(&matrix).unwrap();
        let value: f64 = game.margins(&column_strategy).iter().zip(&row_strategy).map(|(paid, share)| paid * share).sum();
        prop_assert!(close(row_strategy.iter().sum(), 1.0) && close(column_strategy.iter().sum(), 1.0));
        prop_assert!(game.margins(&column_strategy).iter().all(|&paid| paid <= value + 1e-7));
        prop_assert!(game.correlations(&row_strategy).iter().all(|&paid| paid >= value - 1e-7));
    }

    #[test]
    fn a_damaged_mps_file_never_panics(start in 0..FREE.len(), length in 0..12_usize, filler in "[ \nA-Z0-9é.*'-]{0,6}") {
        let text = format!("{}{filler}{}", &FREE[..start], &FREE[(start + length).min(FREE.len())..]);
        if let Ok(program) = LinearProgram::parse_mps(&text, None, &mut Default::default()) {
            prop_assert!(program.solve_exact().is_ok());
        }
    }
}

#[test]
fn paired_samples_have_the_worst_norms() {
    let (problem, solution) = solved(Kind::Paired, sized(40, 7, 1), 0.05);
    let Norms { primal, dual } = problem.norms(&solution);
    assert!(close(primal, 40.0) && close(dual, 1.0), "R = {primal}, r = {dual}");
}

#[test]
fn xor_gets_no_weights() {
    for options in [GenerateOptions::default(), sized(24, 5, 2)] {
        let (problem, solution) = solved(Kind::Xor, options, 0.01);
        assert!(solution.beta.iter().all(|&weight| weight == 0.0));
        assert!(close(problem.lower_bound(&solution.alpha), 1.0));
    }
}

#[test]
fn the_optimum_reveals_the_majority_count() {
    for (rows, ones) in (1..10).flat_map(|ones| [(20, ones), (21, ones)]) {
        let options = GenerateOptions { ones: Some(ones), ..sized(rows, 3, 5) };
        let (problem, solution) = solved(Kind::Majority, options, 0.05);
        assert!(close(rows as f64 * (problem.objective(&solution.beta) - 0.05) / 2.0, ones as f64));
    }
}

#[test]
fn the_search_problem_puts_all_weight_on_marked_features() {
    let marked = generate(Kind::Search, &sized(6, 64, 3)).unwrap().informative;
    let (_, solution) = solved(Kind::Search, sized(6, 64, 3), 0.05);
    let on_marked = |(j, _): &(usize, &f64)| marked.contains(&format!("x{}", j + 1));
    assert!(close(solution.beta.iter().enumerate().filter(on_marked).map(|(_, w)| w).sum(), 1.0));
}

#[test]
fn the_lemma_bounds_the_norms_of_subgaussian_data() {
    for (size, seed) in [(64, 0), (64, 1), (256, 2), (1024, 3)] {
        let (problem, solution) = solved(Kind::Subgaussian, sized(size, size, seed), 0.05);
        let norms = problem.norms(&solution);
        let bounds = Norms::lemma_bounds(size as f64, size as f64, 0.05, 0.05);
        assert!(norms.primal <= bounds.primal && norms.dual <= bounds.dual, "{norms:?} {bounds:?}");
        // The proof's own step, which is far tighter: r is at most the true model's penalty.
        assert!(norms.dual <= 0.05 * (1.0 + 8.0 * (size as f64).ln()).sqrt());
        assert!(problem.game_norms(&solution).primal > norms.primal);
    }
    let bounds = Norms::lemma_bounds(1000.0, 100.0, 0.05, 0.05);
    assert!((bounds.primal - 562.66).abs() < 0.01 && (bounds.dual - 0.8699).abs() < 1e-4);
}

/// Maximize 3x + 2y − z + 10 with 2 ≤ x + y ≤ 4, x − z ≥ 1, 1 ≤ y + z ≤ 2, x ≤ 3 and z free.
const FREE: &str = "NAME demo\nOBJSENSE\n MAX\nROWS\n N gain\n L cap\n G gap\n E mix\n N spare\nCOLUMNS
 x gain 3 cap 1\n x gap 1\n y gain 2 cap 1\n y mix 1.0D0\n z gain -1 gap -1\n z mix 1\nRHS
RHS cap 4 gap 1\n RHS mix 2 gain -10\nRANGES\n cap 2 mix -1\nBOUNDS\n UP BND x 3\n FR BND z\nENDATA\n";

fn outcome(text: &str) -> LpVerdict {
    LinearProgram::parse_mps(text, None, &mut Default::default()).unwrap().solve_exact().unwrap()
}

#[test]
fn mps_in_free_form_has_its_known_optimum() {
    let LpVerdict::Optimal { objective, values, duals } = outcome(FREE) else { panic!() };
    assert!(close(objective, 21.0) && close(values[0], 3.0), "{objective} {values:?}");
    assert!(
        duals.iter().zip([3.0, 0.0, -1.0]).all(|(&dual, known)| close(dual, known)),
        "{duals:?}"
    );
}

#[test]
fn mps_in_fixed_form_may_have_spaces_in_names() {
    let text = "NAME\r\nROWS\r\n N  THE COST\r\n G  AT LEAST\r\nCOLUMNS\r
    MY X      THE COST  2.0            AT LEAST  1.0\r\nRHS\r
              AT LEAST  4.0\r\nENDATA\r\n";
    assert!(matches!(outcome(text), LpVerdict::Optimal { objective, .. } if close(objective, 8.0)));
}

#[test]
fn infeasible_is_told_from_unbounded() {
    let program = |side: &str| {
        format!("ROWS\n N c\n L a\nCOLUMNS\n x c -1\n y a 1\nRHS\n R a {side}\nENDATA")
    };
    assert_eq!(outcome(&program("1")), LpVerdict::Unbounded);
    assert_eq!(outcome(&program("-1")), LpVerdict::Infeasible);
    assert_eq!(outcome(&FREE.replace("FR BND z", "LO BND x 4")), LpVerdict::Infeasible);
}

#[test]
fn mps_errors_name_the_line_and_the_cause() {
    let edits = [
        (" y gain", " M 'MARKER' 'INTORG'\n y gain"),
        ("UP BND x 3", "BV BND x"),
        ("ENDATA", "QUADOBJ\n x x 1\nENDATA"),
        ("ENDATA", ""),
        ("x gap 1", "x gaps 1"),
        ("x gap 1", "x gap 1,5"),
        ("x gap 1", "x cap 1"),
        ("NAME demo", "Maximize"),
    ];
    let message = |(old, new)| {
        LinearProgram::parse_mps(&FREE.replace(old, new), None, &mut Default::default())
            .unwrap_err()
            .to_string()
    };
    insta::assert_snapshot!(edits.map(message).join("\n"), @r"
    line 14: the marker INTORG makes 'y' an integer or semi-continuous variable
    line 23: the bound BV makes 'x' an integer or semi-continuous variable
    line 25: the section QUADOBJ is not supported: the program must be linear and continuous
    the file ends before ENDATA, so it may be cut short
    line 12: there is no row 'gaps'
    line 12: '1,5' is not a number
    the column 'x' has two entries in the row 'cap'
    line 1: expected ROWS, but found 'Maximize'
    ");
}
