//! Counts by visiting each completion: for boards with few empty columns or few open squares.

use std::sync::Arc;

use crate::model::{Graph, Remainder};
use crate::runtime::{Budget, Stopped};
use crate::simd::Backend;
use crate::solve::large::fewest::{MoveTable, Searcher};
use crate::solve::search::Search;
use crate::solve::small::vector_search::{self, VectorSearch};

/// Prefixes are extended a column at a time, until there are `ENOUGH_UNITS` of them or only `FEW_COLUMNS` columns
/// are left empty. Both numbers are part of the frozen scheme `prefix-1`.
pub(super) const ENOUGH_UNITS: usize = 1024;
pub(super) const FEW_COLUMNS: usize = 12;

/// The number of completions of a remainder of at most 32 columns.
pub(super) fn count(
    remainder: &Remainder,
    vector_search: &mut VectorSearch,
    backend: Backend,
    budget: &mut Budget,
) -> Result<u128, Stopped> {
    if remainder.empty <= vector_search::MAX_SIZE {
        vector_search.start_scattered(remainder, &remainder.empty_columns(), &remainder.empty_rows());
        return vector_search.count(u128::MAX, budget);
    }
    count_by_table(remainder, backend, budget)
}

/// The same, always by the search that larger remainders need.
pub(super) fn count_by_table(
    remainder: &Remainder,
    backend: Backend,
    budget: &mut Budget,
) -> Result<u128, Stopped> {
    table_search(remainder, backend, budget)?.1.count(u128::MAX, budget)
}

fn table_search(
    remainder: &Remainder,
    backend: Backend,
    budget: &mut Budget,
) -> Result<(Graph, Searcher), Stopped> {
    let graph = Graph::new(remainder, Graph::SHORT, budget)?.expect("32 columns fit the list");
    let table =
        MoveTable::new(graph.empty, &graph.candidates, graph.line_count()).expect("32 columns fit a table");
    Ok((graph, Searcher::new(Arc::new(table), backend)))
}

/// Gives `visit` each completion, as the row of each empty column.
pub(super) fn visit_each(
    remainder: &Remainder,
    vector_search: &mut VectorSearch,
    backend: Backend,
    budget: &mut Budget,
    mut visit: impl FnMut(&[u32]),
) -> Result<(), Stopped> {
    if remainder.empty <= vector_search::MAX_SIZE {
        let (rows, mut found) = (remainder.empty_rows(), [0; vector_search::MAX_SIZE]);
        vector_search.start_scattered(remainder, &remainder.empty_columns(), &rows);
        while vector_search.find(budget)? {
            for (row, place) in found[..rows.len()].iter_mut().zip(vector_search.rows()) {
                *row = rows[usize::from(place) - 1];
            }
            visit(&found[..rows.len()]);
        }
    } else {
        let (graph, mut searcher) = table_search(remainder, backend, budget)?;
        while searcher.find(budget)? {
            visit(&graph.rows_of(searcher.solution().collect::<Vec<_>>()));
        }
    }
    Ok(())
}

/// The units of the scheme `prefix-1`. Each is one way to fill the few columns that have the fewest open squares.
/// Checkpoints store the units' numbers, so their order must not change.
pub(super) struct Prefixes {
    remainder: Remainder,
    columns: Vec<u32>,
    /// For each unit, the row of its queen in each of `columns`.
    rows: Vec<Vec<u32>>,
}

impl Prefixes {
    pub fn new(remainder: &Remainder) -> Self {
        let empty_rows = remainder.empty_rows();
        let open_rows =
            |column: u32| empty_rows.iter().copied().filter(move |&row| remainder.is_open(column, row));
        let mut by_choice = remainder.empty_columns();
        by_choice.sort_by_cached_key(|&column| open_rows(column).count());

        let (mut columns, mut rows) = (Vec::new(), vec![Vec::new()]);
        for column in by_choice {
            if rows.len() >= ENOUGH_UNITS || remainder.empty - columns.len() <= FEW_COLUMNS {
                break;
            }
            let fits = |prefix: &[u32], row: u32| {
                prefix
                    .iter()
                    .zip(&columns)
                    .all(|(&r, &c): (&u32, &u32)| r != row && r.abs_diff(row) != c.abs_diff(column))
            };
            let longer = rows.iter().flat_map(|prefix: &Vec<u32>| {
                open_rows(column).filter(|&row| fits(prefix, row)).map(|row| [&prefix[..], &[row]].concat())
            });
            rows = longer.collect();
            columns.push(column);
        }
        Self { remainder: remainder.clone(), columns, rows }
    }

    pub fn whole(&self) -> &Remainder {
        &self.remainder
    }

    /// The queens that a unit starts with.
    pub fn queens(&self, unit: u64) -> impl Iterator<Item = (u32, u32)> {
        self.columns.iter().copied().zip(self.rows[unit as usize].iter().copied())
    }

    pub fn units(&self) -> u64 {
        self.rows.len() as u64
    }

    /// The board that remains once a unit's queens are placed.
    pub fn remainder(&self, unit: u64) -> Option<Remainder> {
        let rows = self.rows.get(usize::try_from(unit).ok()?)?;
        let mut remainder = self.remainder.clone();
        self.columns.iter().zip(rows).for_each(|(&column, &row)| remainder.place(column, row));
        Some(remainder)
    }
}
