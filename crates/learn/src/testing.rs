//! Small tables for tests.

use qgibbs_table::{Column, Conventions, Dataset, Roles, Table};

/// The features `x0`, `x1` and so on, and the classes `c0`, `c1` and so on.
pub(crate) fn dataset(features: Vec<Vec<f64>>, classes: &[usize]) -> Dataset {
    let named = |(index, values)| Column::numbers(format!("x{index}"), values);
    with_classes(features.into_iter().enumerate().map(named).collect(), classes)
}

pub(crate) fn with_classes(mut columns: Vec<Column>, classes: &[usize]) -> Dataset {
    columns.push(Column::text("y", classes.iter().map(|class| format!("c{class}"))));
    let roles = Roles { target: Some("y".into()), ..Roles::default() };
    let table = Table::new("test", columns).unwrap();
    Dataset::from_table(&table, &roles, Conventions::default(), &mut Default::default()).unwrap()
}
