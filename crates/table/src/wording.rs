//! Cells, lists and counts as messages show them.

/// The first few of `items`, and how many more there are.
pub(super) fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 6;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{shown} and {more} more") } else { shown }
}

/// A cell for a message: in quotes, on one line and not too long.
pub(super) fn quoted(cell: &str) -> String {
    const SHOWN: usize = 40;
    let shown = cell.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c });
    let more = if cell.chars().count() > SHOWN { "…" } else { "" };
    format!("'{}{more}'", shown.collect::<String>())
}

/// "1 row" or "2 rows".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
