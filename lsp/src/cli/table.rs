//! Tables for people to read.

/// A wider cell pushes its own row to the right, rather than every row.
const WIDEST_COLUMN: usize = 48;

/// Aligned columns, less those that are empty. `None` if there are no rows.
pub(super) fn table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Option<String> {
    let rows = Some(rows.collect::<Vec<_>>()).filter(|rows| !rows.is_empty())?;
    let column = |column: usize| {
        let widths = rows.iter().map(|row| row[column].chars().count());
        let widest = widths.clone().filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0);
        (widths.max() > Some(0)).then_some((column, widest.max(headings[column].len())))
    };
    let columns: Vec<_> = (0..headings.len()).filter_map(column).collect();
    let headings = headings.iter().map(|&heading| heading.to_owned()).collect();
    let line = |row: &Vec<String>| {
        let cells: Vec<_> =
            columns.iter().map(|&(column, width)| format!("{:width$}", row[column])).collect();
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    Some(std::iter::once(&headings).chain(&rows).map(line).collect())
}
