//! Tables as people save them, against the clean table.

use proptest::prelude::*;
use qgibbs_support::message::as_field;
use qgibbs_support::warning::Warnings;
use qgibbs_testing::cases;

use super::generate::{GenerateOptions, Kind, generate};
use super::*;

const CLEAN: &str = "age,pay,hired,town,y
31,1200.5,2021-03-14,Köln,no
45,44900,2020-12-01,New York,yes
28,-35.25,2019-07-30,Köln,no
52,123456.75,2024-02-29,Oslo,yes
";

fn table(text: &str, warnings: &mut Warnings) -> Result<Table> {
    Table::parse("t", text, &ReadOptions::default(), warnings)
}

fn load_with(text: &str, roles: Roles, conventions: Conventions) -> Result<(Dataset, String)> {
    let (roles, mut warnings) = (Roles { target: Some("y".into()), ..roles }, Warnings::default());
    let data =
        Dataset::from_table(&table(text, &mut warnings)?, &roles, conventions, &mut warnings)?;
    Ok((data, warnings.to_string().trim_end().into()))
}

fn columns(features: &Features) -> Vec<Vec<f64>> {
    features.columns().map(|column| column.to_vec()).collect()
}

fn load(text: &str) -> Result<(Dataset, String)> {
    load_with(text, Roles::default(), Conventions::default())
}

/// A table of the column `a` beside alternating classes.
fn with_column(cells: &[&str]) -> String {
    let rows = cells.iter().enumerate().map(|(row, cell)| format!("\"{cell}\",{}\n", row % 2));
    format!("a,y\n{}", rows.collect::<String>())
}

fn each_line(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    text.lines().enumerate().map(|(number, line)| change(number, line) + "\n").collect()
}

#[test]
fn the_clean_table_has_its_own_values() {
    let (data, _) = load(CLEAN).unwrap();
    let names = ["age", "pay", "hired", "town=Köln", "town=New York", "town=Oslo"];
    assert_eq!(data.feature_names(), names);
    assert_eq!(data.features().row(3), [52.0, 123456.75, 45351.0, 0.0, 0.0, 1.0]);
    assert_eq!(data.target().classes().unwrap().indices, [0, 1, 0, 1]);
}

#[test]
fn every_saved_form_gives_the_clean_table() {
    let german = CLEAN.replace(',', ";").replace('.', ",");
    let dates = |a, b, c, d| {
        let old = ["2021-03-14", "2020-12-01", "2019-07-30", "2024-02-29"];
        old.iter()
            .zip([a, b, c, d])
            .fold(CLEAN.to_owned(), |text, (old, new)| text.replace(old, new))
    };
    let forms = [
        german.clone(),
        format!("sep=;\n{german}"),
        german.replace("44900", "44.900 €").replace("123456,75", "123\u{a0}456,75 €"),
        CLEAN.replace("44900", "\"$44,900\"").replace("-35.25", "($35.25)"),
        CLEAN.replace("-35", "−35").replace("31", "３１").replace("44900", "4.49E+04"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n\n,,,,,\n   \n"),
        CLEAN.replace(',', " , ").replace("New York", "\"New York\""),
        CLEAN.replace(",y\n", ",Y\n").replacen("Köln,no\n52", "Ko\u{308}ln,no\n52", 1),
        format!("Staff, by town\n\nExported,2024-05-01\n{CLEAN}"),
        format!("Person,,,Place,\n{}", CLEAN.replacen('\n', "\nyears,EUR,,,\n", 1)),
        format!("{CLEAN}156,169522,,Total,\n\nSource: our own survey\n"),
        format!("```csv\n{CLEAN}```\n"),
        CLEAN.replace("28,", "age,pay,hired,town,y\n28,"),
        each_line(CLEAN, |n, line| if n == 0 { format!(",{line}") } else { format!("{n},{line}") }),
        each_line(CLEAN, |n, line| if n == 0 { line.into() } else { format!("\"{n}\",{line}") }),
        each_line(CLEAN, |_, line| format!("| {} |", line.replace(',', " | "))).replacen(
            '\n',
            "\n|---|---|---|---|---|\n",
            1,
        ),
        dates("14/03/2021", "01/12/2020", "30/07/2019", "29/02/2024"),
        dates("3/14/21", "12/1/20", "7/30/19", "2/29/24"),
        dates("14 Mar 2021", "\"December 1, 2020\"", "30.07.2019", "2024-02-29T01:00:00+01:00"),
    ];
    let (clean, _) = load(CLEAN).unwrap();
    for form in forms {
        let (data, _) = load(&form).unwrap_or_else(|error| panic!("{error} in\n{form}"));
        assert_eq!(data.feature_names(), clean.feature_names(), "{form}");
        assert_eq!(data.features(), clean.features(), "{form}");
    }
}

#[test]
fn gaps_and_strays_take_the_median_and_are_reported() {
    let (data, warnings) =
        load(&with_column(&["1", "NA", "2", "oops", "10", "", "n/a", "4"])).unwrap();
    assert_eq!(*data.column(0), [1.0, 3.0, 2.0, 3.0, 10.0, 3.0, 3.0, 4.0]);
    assert!(warnings.contains("row 5, column 'a': 'oops'") && warnings.contains("'a' (3 rows)"));
    let (data, warnings) = load(&with_column(&["None", "?", "Brick", "NaN"])).unwrap();
    assert_eq!(columns(data.features()), [[0.0, 0.0, 1.0, 0.0], [1.0, 0.0, 0.0, 0.0]]);
    assert!(warnings.contains("none of the column's categories: 'a' (2 rows)"));
    // A first row of slips is still data, not a row of units.
    assert_eq!(load("a,b,y\nNA,oops,p\n1,2,q\n2,3,p\n3,1,q\n4,4,p\n").unwrap().0.rows(), 5);
}

#[test]
fn dashes_in_prices_are_zeros_or_signs() {
    let known: [(&[&str], &[f64]); 4] = [
        (&["CHF 11.–", "CHF 1'200.--", "CHF 10.50", "CHF 2.50-"], &[11.0, 1200.0, 10.5, -2.5]),
        (&["1.200,- €", "-3,- €", "2,50 €"], &[1200.0, -3.0, 2.5]),
        (&["$ -", "$ 4.00", "$ (1.50)"], &[0.0, 4.0, -1.5]),
        (&["SEK 10", "12 SEK"], &[10.0, 12.0]),
    ];
    for (cells, values) in known {
        assert_eq!(load(&with_column(cells)).unwrap().0.column(0), values);
    }
    let unknown: Vec<String> = (0..60).map(|row| format!("XOF {}", row % 12)).collect();
    let (_, warnings) =
        load(&with_column(&Vec::from_iter(unknown.iter().map(|s| &s[..])))).unwrap();
    assert!(warnings.contains("read as text, not as numbers"), "{warnings}");
}

#[test]
fn a_flag_settles_what_the_cells_cannot() {
    let prices = with_column(&["44.900 €", "1.250 €"]);
    let read = |text: &str, decimal, dates| {
        load_with(text, Roles::default(), Conventions { decimal, dates })
            .map(|(data, _)| data.column(0)[0])
    };
    assert!(
        read(&prices, None, None)
            .unwrap_err()
            .spelled(as_field)
            .1
            .unwrap()
            .contains("`decimal = comma` for 44900")
    );
    assert_eq!(read(&prices, Some(DecimalMark::Comma), None).unwrap(), 44900.0);
    assert_eq!(read(&prices, Some(DecimalMark::Point), None).unwrap(), 44.9);
    assert_eq!(read("a,y\n44.900,0\n", None, None).unwrap(), 44.9);
    assert_eq!(read("a;b;y\n44.900;0,5;0\n", None, None).unwrap(), 44900.0);
    assert!(read("a;y\n44.900;0\n", None, None).is_err());
    let dates = with_column(&["01/02/1970", "03/04/1970"]);
    assert!(read(&dates, None, None).unwrap_err().spelled(as_field).1.unwrap().contains("`dates"));
    assert_eq!(read(&dates, None, Some(DateOrder::DayFirst)).unwrap(), 25600.0);
    assert_eq!(read(&dates, None, Some(DateOrder::MonthFirst)).unwrap(), 25570.0);
}

#[test]
fn errors_name_the_place() {
    let texts = [
        CLEAN.replace(",Oslo", ""),
        CLEAN.replace("New York", "York, New").replace('\n', "\r\n\r\n"),
        CLEAN.replace("44900", "-inf"),
        CLEAN.replace("44900", "$44900").replace("1200.5", "€1200.5"),
        CLEAN.replace("New York", "\"New York"),
        CLEAN.replace("pay", "age"),
        CLEAN.replace("yes", "no"),
        "a,y\n1,1\n2,0\n3,one\n4,1\n".into(),
        "1 1:0.5\n0 2:1 2:3\n".into(),
        "1 1:0.5\n0 2000000000:1\n".into(),
    ];
    let message = |text: String| {
        load(&text).and_then(|(data, _)| data.target().classes().map(drop)).unwrap_err().to_string()
    };
    insta::assert_snapshot!(texts.map(message).join("\n"), @r"
    row 5 has 4 fields, but the header has 5
    row 5 has 6 fields, but the header has 5
    t: row 3, column 'pay': '-inf' is not a finite number within ±1e100
    t: row 3, column 'pay': '$44900' is in another currency than '€1200.5' above it
    row 3 opens a quote that is never closed
    two columns are named 'age'
    the target 'y' has only one class, 'no', and learning needs at least two
    t: row 4, column 'y': 'one' is not a number, though most of the target is
    row 2 gives feature 2 twice
    row 2: feature 2000000000 is past the limit of a million columns
    ");
}

#[test]
fn names_are_left_out_and_leaks_are_pointed_out() {
    let row = |n: usize| format!("person {n},{},{}.10,{}\n", ["", "7"][n % 2], n % 3, n % 2);
    let text = format!("name,boat,code,y\n{}", (0..60).map(row).collect::<String>());
    let (data, warnings) = load(&text).unwrap();
    assert_eq!(data.feature_names(), ["boat", "code"]);
    assert!(warnings.contains("'name' (60 values)") && warnings.contains("`ignore` 'boat'"));
    let roles = Roles {
        categorical: vec!["name,code".into()],
        ignore: vec!["Boat".into()],
        ..Roles::default()
    };
    let (data, _) = load_with(&text, roles, Conventions::default()).unwrap();
    assert_eq!(data.feature_names()[60..], ["code=0.10", "code=1.10", "code=2.10"]);
}

#[test]
fn an_encoding_finds_its_columns_by_name() {
    let data = load(CLEAN).unwrap().0.select_features(&[5, 0]);
    let mut warnings = Warnings::default();
    let mut encode = |text| {
        data.encoding().encode(&table(text, &mut warnings)?, Conventions::default(), &mut warnings)
    };
    let features = encode("Town,note,AGE\nOslo,x,\nRome,y,20\n").unwrap();
    assert_eq!(columns(&features), [[1.0, 0.0], [38.0, 20.0]]);
    let renamed = encode("town,ages\nOslo,1\n").unwrap_err();
    assert_eq!(renamed.spelled(as_field).1, Some("was 'age' renamed to 'ages'?".into()));
    assert!(
        encode("town,age\nOslo,old\n").unwrap_err().to_string().contains("row 2, column 'age'")
    );
    assert!(warnings[0].to_string().contains("first in row 3: 'Rome'"), "{warnings:?}");
}

#[test]
fn libsvm_leaves_out_zeros() {
    let mut warnings = Warnings::default();
    let trained = table("+1 1:0.5 3:2 # note\n-1 qid:4 2:1\n-1\n", &mut warnings).unwrap();
    let data =
        Dataset::from_table(&trained, &Roles::default(), Conventions::default(), &mut warnings)
            .unwrap();
    assert_eq!(columns(data.features()), [[0.5, 0.0, 0.0], [0.0, 1.0, 0.0], [2.0, 0.0, 0.0]]);
    assert_eq!(data.target().classes().unwrap().labels, ["-1", "+1"]);
    let narrower = table("1 1:7\r1 1:8\r", &mut warnings).unwrap();
    let features = data.encoding().encode(&narrower, Conventions::default(), &mut warnings);
    assert_eq!(features.unwrap().row(1), [8.0, 0.0, 0.0]);
}

#[test]
fn formulas_are_written_as_text() {
    let column = Column::text("=name", ["=1+1", "@cmd", "-2+x", "+1", "-", "a\"b\nc"]);
    assert_eq!(to_csv(&[column]).unwrap(), "'=name\n'=1+1\n'@cmd\n'-2+x\n+1\n-\n\"a\"\"b\nc\"\n");
}

#[test]
fn subgaussian_classes_have_their_mean_and_their_truncation() {
    let options =
        GenerateOptions { rows: Some(4000), features: Some(1), ..GenerateOptions::default() };
    let options = GenerateOptions { separation: Some(1.1), truncation: Some(0.5), ..options };
    let data = generate(Kind::Subgaussian, &options).unwrap().dataset().unwrap();
    let first = data.column(0);
    let signed = first.iter().zip(data.target().numbers().unwrap()).map(|(x, y)| x * y);
    let mut projections: Vec<f64> = signed.collect();
    let sign = projections.iter().sum::<f64>().signum();
    projections.iter_mut().for_each(|projection| *projection *= sign);
    assert!(projections.iter().all(|&projection| projection >= -0.5));
    // A normal around 1.1 has 40.5% of its mass between −0.5 and 1.
    let inside = projections.iter().filter(|&&projection| projection < 1.0).count();
    assert!((inside as f64 / 4000.0 - 0.405).abs() < 0.025);
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn no_text_causes_a_panic(text in "(y|a|[-0-9,;:\t\n\r\" .é€(/T]|NA|total|,y\n|2020-01-){0,60}") {
        if let Ok((data, _)) = load(&text) {
            prop_assert!(columns(data.features()).iter().flatten().all(|value| value.is_finite()));
        }
    }

    #[test]
    fn written_tables_read_back(rows in prop::collection::vec((-1e9..1e9, "[b-m][b-m,;\"\n<é]{0,6}[b-m]"), 1..20)) {
        let (numbers, labels): (Vec<f64>, Vec<String>) = rows.into_iter().unzip();
        let text = to_csv(&[Column::numbers("a", numbers.clone()), Column::text("y", &labels)]).unwrap();
        let (data, _) = load(&text).unwrap();
        prop_assert_eq!(data.column(0).to_vec(), numbers);
        prop_assert!(labels.iter().enumerate().all(|(row, label)| data.target().label(row) == label));
    }

    #[test]
    fn standardizing_keeps_scores(column in prop::collection::vec(-1e3..1e3, 2..30), weight in -5.0..5.0) {
        let rows = column.len();
        let features = Features::new(rows, vec![column.clone(), vec![0.1; rows]]);
        let standardizer = Standardizer::fit(&features);
        let scaled = standardizer.transform(&features);
        let [varied, constant] = &columns(&scaled)[..] else { unreachable!() };
        prop_assert!((varied.iter().map(|x| x * x).sum::<f64>() - rows as f64).abs() < 1e-9);
        prop_assert!(varied.iter().sum::<f64>().abs() < 1e-9 && constant.iter().all(|&x| x == 0.0));
        let (weights, intercept) = standardizer.to_own_units(&[weight, 0.0], 2.0);
        prop_assert!((weights[0] * column[0] + intercept - (weight * varied[0] + 2.0)).abs() < 1e-9);
    }

}

#[test]
fn ids_are_left_out_unless_kept_and_copies_of_the_target_are_pointed_out() {
    let row = |n: usize| {
        let (y, noise) = (n / 30, n * 7 % 11);
        format!("{},{noise},{},{y}.0{noise},{y}\n", 1000 + 5 * n + n % 3, ["lived", "died"][y])
    };
    let text = format!("patient_id,a,outcome,near,y\n{}", (0..60).map(row).collect::<String>());
    let (data, warnings) = load(&text).unwrap();
    assert_eq!(data.feature_names(), ["a", "outcome=died", "outcome=lived", "near"]);
    insta::assert_snapshot!(warnings, @r"
    left out columns that look like row IDs: 'patient_id'; `keep` keeps such a column
    column 'outcome' may give the target away: it is nearly a copy of 'y'; pass `ignore` 'outcome' unless it is known beforehand
    column 'near' may give the target away: it is nearly a copy of 'y'; pass `ignore` 'near' unless it is known beforehand
    ");
    let roles = Roles { keep: vec!["patient_id".into()], ..Roles::default() };
    assert_eq!(load_with(&text, roles, Conventions::default()).unwrap().0.column(0)[1], 1006.0);
    let row = |n: i32| format!("{},{},{}\n", n * 7 % 11, f64::from(n) / 9.0, 1.1_f64.powi(n));
    let (_, warnings) =
        load(&format!("a,log,y\n{}", (0..60).map(row).collect::<String>())).unwrap();
    assert!(warnings.starts_with("column 'log' may give") && warnings.lines().count() == 1);
}

#[test]
fn groups_and_order_follow_their_rows_and_are_no_features() {
    let text = "who,at,a,y\nb,2024-01-03,1,p\na,2024-01-01,2,\n,2024-01-02,3,q\nb,2024-01-09,4,q\n";
    let roles =
        Roles { group: Some("who".into()), split_by: Some("at".into()), ..Roles::default() };
    let (data, _) = load_with(text, roles.clone(), Conventions::default()).unwrap();
    assert_eq!(data.feature_names(), ["a"]);
    let picked = data.select_rows(&[2, 0, 1]).select_features(&[0]);
    assert!(matches!(picked.groups().unwrap(), [a, b, c] if a == b && b != c));
    assert_eq!(picked.order().unwrap(), [45300.0, 45294.0, 45293.0]);
    let undated = load_with(&text.replace("2024-01-09", ""), roles, Conventions::default());
    assert!(undated.unwrap_err().to_string().contains("row 5, column 'at'"));
}

/// The first feature of `new`, as a model trained on `training` reads it once it was saved.
fn as_trained(training: &str, new: &str, given: Conventions) -> Result<Vec<f64>> {
    let saved = serde_json::to_string(load(training)?.0.encoding()).unwrap();
    let encoding: Encoding = serde_json::from_str(&saved).unwrap();
    let (file, warnings) = (tempfile::NamedTempFile::new().unwrap(), &mut Warnings::default());
    std::fs::write(&file, new).unwrap();
    let table = encoding.read_table(file.path(), ReadOptions::default(), warnings)?;
    Ok(encoding.encode(&table, given, warnings)?.column(0).to_vec())
}

#[test]
fn a_new_table_is_read_as_training_settled() {
    let (commas, points) = ("a\ty\n0,25\tp\n1,120\tq\n", "a,y\n0.25,p\n\"1,120\",q\n");
    let (day_first, times) = ("a,y\n30/01/1970,p\n", "a,y\n1970-01-01 1:30 PM,p\n");
    for (training, new, expected) in [
        (commas, "a\tb\n1,120\t1\n1,480\t2\n", Ok(vec![1.12, 1.48])),
        (commas, "a\n1,120\n", Ok(vec![1.12])),
        (points, "a,b\n\"1,120\",1\n", Ok(vec![1120.0])),
        (points, "a;b\n1,120;1\n0,5;1\n", Ok(vec![1.12, 0.5])),
        (points, "a;b\n1,120;1\n", Err("not written like the training file")),
        (commas, "a\tb\n1,120\t1\n1.5\t2\n", Err("not written like the training file")),
        (day_first, "a\n01/02/1970\n", Ok(vec![25600.0])),
        (points, "a;unused\n1,120;0,5\n", Ok(vec![1.12])),
        (commas, "a\tunused\n1.120\t0.5\n", Err("not written like the training file")),
        (day_first, "a,unused\n01/02/1970,01/30/1970\n", Err("not written like the training file")),
        (day_first, "a\n45351\n", Ok(vec![45351.0])),
        (day_first, "a\n2024\n", Err("needs dates")),
        (points, "a\n2024-01-01\n", Err("needs numbers")),
        (times, "a\n1970-01-02 6:00 AM\n1970-01-02 18:00\n", Ok(vec![25570.25, 25570.75])),
        (points, "a\n>3\n", Ok(vec![3.0])),
    ] {
        match (as_trained(training, new, Conventions::default()), expected) {
            (Err(error), Err(cause)) => assert!(error.to_string().contains(cause), "{error}"),
            (found, expected) => assert_eq!(found.ok(), expected.ok(), "{new}"),
        }
    }
    let given = Conventions { decimal: Some(DecimalMark::Comma), dates: None };
    assert_eq!(as_trained(points, "a;b\n1,120;1\n", given).unwrap(), [1.12]);
}

#[test]
fn a_bound_among_measurements_is_its_number() {
    let (data, warnings) =
        load(&with_column(&[">3", "0.6", "< 0.1", "1.5", "≥3", "<=0.1"])).unwrap();
    assert_eq!(*data.column(0), [3.0, 0.6, 0.1, 1.5, 3.0, 0.1]);
    assert!(warnings.contains("'>3' is only a bound (and 3 more cells"), "{warnings}");
    assert_eq!(
        load(&with_column(&["<30", ">=30"])).unwrap().0.feature_names(),
        ["a=<30", "a=>=30"]
    );
}

#[test]
fn a_column_that_is_constant_but_for_rounding_is_constant() {
    let (data, _) = load(&with_column(&["0.3", "0.30000000000000004", "0.3"])).unwrap();
    assert_eq!(*data.column(0), [0.3; 3]);
    let features = Features::new(2, vec![vec![0.3, 0.1 + 0.2], vec![1.7e9, 1.7e9 + 1.0]]);
    assert_eq!(Standardizer::fit(&features).scales, [1.0, 0.5]);
}

#[test]
fn labels_merge_only_where_they_are_one_number_written_plainly() {
    for (cells, classes, is_doubted) in [
        ("3.1 3.10 3.9", 3, true),
        ("01 001 2", 3, true),
        ("9007199254740992 9007199254740993", 2, false),
        ("1 1.0 +1 0 -0.0 TRUE false", 2, false),
        ("1 2 3 >3", 4, false),
        ("setosa setosa. virginica", 3, true),
        ("non-smoker nonsmoker", 2, true),
        ("A+ A- A", 3, false),
    ] {
        let rows: String = cells.split(' ').map(|label| format!("5,{label}\n")).collect();
        let (data, warnings) = load(&format!("a,y\n{rows}")).unwrap();
        assert_eq!(
            (data.target().labels().len(), warnings.contains("has both")),
            (classes, is_doubted),
            "{cells}"
        );
    }
}

#[test]
fn features_in_rows_and_labels_in_another_file_give_the_plain_table() {
    let folder = tempfile::tempdir().unwrap();
    let read = |data: &str, transpose, labels: Option<&str>| -> Result<Dataset> {
        let [path, other] = ["data", "labels"].map(|name| folder.path().join(name));
        std::fs::write(&path, data).and(std::fs::write(&other, labels.unwrap_or(""))).unwrap();
        let options =
            ReadOptions { transpose, labels: labels.map(|_| other), ..Default::default() };
        let roles = Roles { target: Some("y".into()), ..Roles::default() };
        let table = Table::read(&path, &options, &mut Warnings::default())?;
        Dataset::from_table(&table, &roles, Conventions::default(), &mut Warnings::default())
    };
    let (genes, labels) =
        ("g1,1,2,3\ng2,4,5,6.5\n", "name,age,y\ns3,7,q\ns1,8,p\ns9,1,p\ns2,9,p\n");
    for (data, transpose, labels) in [
        (format!("gene,s1,s2,s3\n{genes}"), true, Some(labels)),
        (format!(",s1,s2,s3,s4\n{}", genes.replace('\n', ",0\n")), true, Some(labels)),
        (format!("s1,s2,s3\n{genes}"), true, Some(",y\ns2,p\ns1,p\ns3,q\n")),
        (format!("gene,s1,s2,s3\ny,p,p,q\n{genes}"), true, None),
        ("g1,name,g2\n1,s1,4\n2,s2,5\n3,s3,6.5\n".into(), false, Some(labels)),
        (",g1,g2\ns1,1,4\ns2,2,5\ns3,3,6.5\n".into(), false, Some(labels)),
    ] {
        let found =
            read(&data, transpose, labels).unwrap_or_else(|error| panic!("{error} in\n{data}"));
        assert_eq!(found.feature_names(), ["g1", "g2"], "{data}");
        assert_eq!(columns(found.features()), [[1.0, 2.0, 3.0], [4.0, 5.0, 6.5]], "{data}");
        assert_eq!(found.target().class_indices(), [0, 0, 1], "{data}");
    }
    for (labels, cause) in [
        ("name,y\ns1,p\ns1,q\n", "the sample 's1' twice"),
        ("s1,p\ns2,q\ns3,q\n", "a header must name"),
        ("name,y\nt1,p\nt2,q\n", "no sample, such as 's1'"),
    ] {
        let error = read(&format!("gene,s1,s2,s3\n{genes}"), true, Some(labels)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn parquet_keeps_the_types_of_pandas_and_polars() {
    for writer in ["pandas", "polars"] {
        let path = format!("{}/../../fixtures/tables/{writer}.parquet", env!("CARGO_MANIFEST_DIR"));
        let warnings = &mut Warnings::default();
        let table = Table::read(path.as_ref(), &ReadOptions::default(), warnings).unwrap();
        let roles = Roles { target: Some("y".into()), ..Roles::default() };
        let data = Dataset::from_table(&table, &roles, Conventions::default(), warnings).unwrap();
        let names = "x store=10 store=20 region=EU region=NA stay seen price sure";
        assert_eq!(data.feature_names().join(" "), names);
        assert_eq!(data.features().row(0), [1.125, 1.0, 0.0, 0.0, 1.0, 1.5, 45351.25, -2.5, 1.0]);
        assert_eq!(
            data.features().row(2),
            [2.0625, 1.0, 0.0, 0.0, 0.0, 2.25, 45351.625, 0.75, 0.5]
        );
    }
}

#[test]
fn a_damaged_parquet_file_causes_no_panic() {
    let whole = include_bytes!("../../../fixtures/tables/polars.parquet");
    let file = tempfile::NamedTempFile::new().unwrap();
    let is_refused = |&place: &usize| {
        let mut bytes = whole.to_vec();
        bytes[place] ^= 1;
        std::fs::write(&file, bytes).unwrap();
        Table::read(file.path(), &ReadOptions::default(), &mut Warnings::default()).is_err()
    };
    assert!((0..whole.len()).step_by(3).filter(is_refused).count() > 50);
}
