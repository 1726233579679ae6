//! The join computed straight from its definition: every pair of keys is tested, in scalar code, with 128-bit sums.
//!
//! It takes over where a cell is too large for the fast kernels, and the tests check them against it
//! at sizes that no search can reach.

use super::Join;
use super::classes::Class;
use super::placements::{Lister, distribute};
use super::symmetry::{Ranked, admitted};
use crate::runtime::{Budget, Stopped};

/// The weighted number of completions whose light queens stand on these rows.
pub(super) fn count(
    join: &Join,
    class: &Class,
    even_rows: Ranked,
    odd_rows: Ranked,
    budget: &mut Budget,
) -> Result<u128, Stopped> {
    let columns = class.columns.each_ref().map(|sets| admitted(sets, even_rows));
    let mut lister = Lister::default();
    let mut keys_by_group = |colour: usize, side: usize| {
        let list = join.list(
            &mut lister,
            class,
            colour,
            side,
            [even_rows, odd_rows][side],
            columns[colour ^ side].len(),
        );
        let mut keys = vec![0; list.len()];
        let starts = distribute(
            list,
            columns[colour ^ side].len(),
            |placement| placement.group.into(),
            |i, placement| keys[i] = placement.key,
        );
        starts
            .windows(2)
            .map(|bounds| keys[bounds[0] as usize..bounds[1] as usize].to_vec())
            .collect::<Vec<_>>()
    };
    let (light, dark) =
        ([keys_by_group(0, 0), keys_by_group(0, 1)], [keys_by_group(1, 0), keys_by_group(1, 1)]);
    let pairs = |these: &[u64], those: &[u64]| {
        these.iter().map(|this| those.iter().filter(|&that| this & that == 0).count() as u128).sum::<u128>()
    };
    let mut total = 0;
    for (even, even_columns) in columns[0].iter().enumerate() {
        for (odd, odd_columns) in columns[1].iter().enumerate() {
            budget.spend(
                (1 + light[0][even].len() * light[1][odd].len() + dark[0][odd].len() * dark[1][even].len())
                    as u64,
            )?;
            let ties =
                [even_columns, odd_columns, &odd_rows].iter().map(|set| set.ties(even_rows)).sum::<usize>();
            let weight = join.symmetry.weight(ties + usize::from(even_rows.palindrome));
            total += u128::from(weight)
                * pairs(&light[0][even], &light[1][odd])
                * pairs(&dark[0][odd], &dark[1][even]);
        }
    }
    Ok(total)
}
