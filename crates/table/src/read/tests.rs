//! Files as R, NumPy, pandas, Weka and spreadsheets write them, against their cells.

use super::*;
use crate::{Conventions, Dataset, Matrix, Roles};

fn read_with(text: &str, options: &ReadOptions) -> Result<(Table, String)> {
    let mut warnings = Warnings::default();
    Ok((Table::parse("t", text, options, &mut warnings)?, warnings.to_string()))
}

/// The table with bars between its cells and slashes between its rows, the header first.
fn cells(text: &str, options: &ReadOptions) -> String {
    let (table, _) = read_with(text, options).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    let names: Vec<&str> = table.columns().iter().map(|column| column.name()).collect();
    let row = |row| table.columns().iter().map(|c| c.cell(row)).collect::<Vec<_>>().join("|");
    [names.join("|")].into_iter().chain((0..table.rows()).map(row)).collect::<Vec<_>>().join("/")
}

fn for_purpose(purpose: Purpose) -> ReadOptions {
    ReadOptions { purpose, ..ReadOptions::default() }
}

#[test]
fn each_program_s_header_and_quotes_give_the_same_cells() {
    for text in [
        "\"x\" \"z\" \"y\"\n\"1\" 2.5 1 \"a\"\n\"2\" -1 0.5 \"b\"\n\"3\" 4 7 \"a\"\n",
        "\"x\",\"z\",\"y\"\n\"9\",2.5,1,\"a\"\n\"2\",-1,0.5,\"b\"\n\"14\",4,7,\"a\"\n",
        "x\tz\ty\n9\t2.5\t1\ta\n2\t-1\t0.5\tb\n14\t4\t7\ta\n",
        "     x   z y\n1  2.5   1 a\n2   -1 0.5 b\n3    4   7 a\n",
        "# x z y\n2.5 1 a\n-1 0.5 b\n4 7 a\n",
        "#x z y\n2.5 1 a\n-1 0.5 b\n4 7 a\n# the end\n",
        "# x,z,y\n2.5,1,a\n-1,0.5,b\n4,7,a\n",
        "# run 7, by the night shift\n#\n# one\n# two more\n# x z y\n2.5 1 a\n-1 0.5 b\n4 7 a\n",
        "# my data set\n# x z y\n2.5 1 a\n-1 0.5 b\n4 7 a\n",
        "# made by me\nx z y\n2.5 1 a\n-1 0.5 b\n4 7 a\n",
        "x,'z',y\n2.5,1,'a'\n-1,0.5, 'b'\n4,7,a\n",
        "% note\n@RELATION t\n@attribute x real\n@attribute 'z' numeric\n@attribute y{a, b}\n\n\
         @DATA\n2.5, 1, a % first\n{0 -1, 1 0.5, 2 'b'}\n{0 4,1 7}\n",
    ] {
        assert_eq!(cells(text, &ReadOptions::default()), "x|z|y/2.5|1|a/-1|0.5|b/4|7|a", "{text}");
    }
}

#[test]
fn marks_that_belong_to_a_cell_stay_in_it() {
    for (text, expected) in [
        (
            "x,'home town'\n1,'Cork, Ireland'\n2,'O\\'Hare'\n",
            "x|home town/1|Cork, Ireland/2|O'Hare",
        ),
        ("x,town\n1,'s-Hertogenbosch\n2,St Annes'\n", "x|town/1|'s-Hertogenbosch/2|St Annes'"),
        ("#,# of rooms\n1,3\n2,4\n", "#|# of rooms/1|3/2|4"),
        ("x z\n1,5 2,25\n3,5 4\n7,5 1,5\n", "x|z/1,5|2,25/3,5|4/7,5|1,5"),
        ("x\n1,5\nNA\n2,25\n3\n", "x/1,5/NA/2,25/3"),
        ("name\nAnn Lee\nBob Ray\n", "name/Ann Lee/Bob Ray"),
        ("day\n14 Mar 2021\n15 Mar 2021\n", "day/14 Mar 2021/15 Mar 2021"),
        (
            "My data\nat,x y\n2024-01-01 10:00,1\n2024-01-02 11:00,2\n",
            "at|x y/2024-01-01 10:00|1/2024-01-02 11:00|2",
        ),
    ] {
        assert_eq!(cells(text, &ReadOptions::default()), expected, "{text}");
    }
    let options = ReadOptions {
        header_row: Some(0),
        decimal: Some(DecimalMark::Comma),
        ..ReadOptions::default()
    };
    assert_eq!(cells("1,5\n9,5\n", &options), "1/1,5/9,5");
}

#[test]
fn a_table_to_predict_keeps_every_row() {
    for (text, expected) in [
        ("x,z\n,\n5,1\n,\n\n7,2\n,\n", "x|z/|/5|1/|/7|2/|"),
        ("Title\n,\nx,z\n-,-\n5,1\n7,2\n8,1\n", "x|z/-|-/5|1/7|2/8|1"),
        ("name,x\nAnn,1\nBob,2\nTotal,3\nSource: our survey\n", "name|x/Ann|1/Bob|2/Total|3"),
        ("x,z\n5,1\nx,z\n7,2\n", "x|z/5|1/|/7|2"),
        ("x\r\n1\r\n\r\n\"\"\r\n4\r\n\r\n", "x/1///4/"),
    ] {
        assert_eq!(cells(text, &for_purpose(Purpose::Prediction)), expected, "{text}");
    }
}

#[test]
fn the_words_that_mean_missing_can_be_named() {
    let load = |text: &str, missing: Option<&[&str]>| {
        let missing = missing.map(|words| words.iter().map(|&word| word.into()).collect());
        let (table, _) =
            read_with(text, &ReadOptions { missing, ..ReadOptions::default() }).unwrap();
        let roles = Roles { target: Some("y".into()), ..Roles::default() };
        let data =
            Dataset::from_table(&table, &roles, Conventions::default(), &mut Warnings::default())
                .unwrap();
        (data.column(0).to_vec(), data.target().classes().unwrap().labels.join(" "))
    };
    let text = "x,y\n1,EU\n-999.0,AS\nnan,EU\n5,NA\n3,AS\n";
    assert_eq!(load(text, None), (vec![1.0, -999.0, 1.0, 3.0], "AS EU".into()));
    assert_eq!(
        load(text, Some(&["-999", "NaN"])),
        (vec![1.0, 3.0, 3.0, 5.0, 3.0], "AS EU NA".into())
    );
    // ARFF declares which numbers are categories, and that only ? is missing.
    let arff = "@relation t\n@attribute x {1,2}\n@attribute y {NA,EU}\n@data\n1,NA\n?,EU\n2,EU\n";
    assert_eq!(load(arff, None), (vec![1.0, 0.0, 0.0], "EU NA".into()));
}

#[test]
fn faults_in_an_arff_file_are_named() {
    let head = "@relation t\n@attribute x numeric\n@attribute y {a,b}\n@data\n";
    let faults = [
        "@relation t\n@attribute x numeric\n".into(),
        "@relation t\n@attribute bag relational\n@data\n".into(),
        format!("{head}1\n"),
        format!("{head}1,'a\n"),
        format!("{head}{{7 1}}\n"),
        format!("{head}1,a,{{0.5}}\n"),
    ];
    let message = |text: String| read_with(&text, &ReadOptions::default()).unwrap_err().to_string();
    insta::assert_snapshot!(faults.map(message).join("\n"), @r"
    the ARFF file has no @data line
    row 2: the attribute 'bag' has the type 'relational', and qgibbs reads numeric, nominal, string and date attributes
    row 5: it has 1 value, but 2 attributes are declared
    row 5: a quote is never closed
    row 5: '7 1' is not an attribute's index with a value
    row 5: it ends with a weight in braces
    ");
}

#[test]
fn a_matrix_may_have_a_title_and_names_on_either_side() {
    let read = |text: &str, header_row| -> Result<(Matrix, String)> {
        let (table, warnings) =
            read_with(text, &ReadOptions { header_row, ..for_purpose(Purpose::Payoffs) })?;
        Ok((Matrix::from_table(&table, Conventions::default())?, warnings))
    };
    for (text, last_row, last_column) in [
        ("1,2\n3,-4.5\n", "2", "2"),
        ("1 2\n3  -4.5\n", "2", "2"),
        (",1,2,\n,3,-4.5,\n", "2", "2"),
        ("Our game\n\n1,2\n3,-4.5\n", "2", "2"),
        ("l,r\n1,2\n3,-4.5\n", "2", "r"),
        ("# l r\n1 2\n3 -4.5\n", "2", "r"),
        ("up;1;2\ndown;3;-4,5\n", "down", "2"),
        ("Our game,,\nmove,l,r\nup,1,2\ndown,3,-4.5\n", "down", "r"),
        ("\"l\" \"r\"\n\"up\" 1 2\n\"down\" 3 -4.5\n", "down", "r"),
        (",0,1\n0,1,2\n1,3,-4.5\n", "1", "1"),
    ] {
        let (matrix, _) = read(text, None).unwrap_or_else(|error| panic!("{error} in\n{text}"));
        assert!(matrix.entries.iter().eq(&[1.0, 2.0, 3.0, -4.5]), "{text}");
        assert_eq!((&*matrix.row_names[1], &*matrix.column_names[1]), (last_row, last_column));
    }
    let numbered = "0,1\n3,-1\n-2,1\n";
    let rows_and_doubt = |header_row| {
        let (matrix, warnings) = read(numbered, header_row).unwrap();
        (matrix.row_names.len(), warnings.contains("`header_row` 1"))
    };
    assert_eq!([None, Some(0), Some(1)].map(rows_and_doubt), [(3, true), (3, false), (2, false)]);
    let error = read("1,2,x\n3,4,5\n", None).unwrap_err();
    assert_eq!(error.to_string(), "row 1, column '3': 'x' is not a number");
}
