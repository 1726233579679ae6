//! Pins the numbering of each scheme by CRC-32 hashes, each taken from the code that first released it.
//!
//! Stored checkpoints hold unit numbers. If one of these tests fails, they would resume to a wrong total: add a
//! new scheme, and leave the hashes alone.

use crc32fast::Hasher;

use super::Scheme;
use super::lattice::{Join, Numbering};
use super::search::Prefixes;
use crate::model::Remainder;
use crate::runtime::Watch;
use crate::{Board, Solver, Square};

fn crc(numbers: impl IntoIterator<Item = u64>) -> u32 {
    let mut hasher = Hasher::new();
    hasher.update(&numbers.into_iter().flat_map(u64::to_le_bytes).collect::<Vec<_>>());
    hasher.finalize()
}

/// The number of units and the hash of their definitions, for `lattice-1` and then for `prefix-1`.
fn numberings(board: &Board) -> [(u64, u32); 2] {
    let remainder = Remainder::new(board).unwrap();
    let (join, prefixes) = (Join::new(&remainder, Numbering::Strips).unwrap(), Prefixes::new(&remainder));
    // A prefix is defined by the columns, rows and diagonals that it leaves free.
    let free_lines = (0..prefixes.units()).map(|unit| {
        let remainder = prefixes.remainder(unit).unwrap();
        [0, 1, 2, 3].map(|family| {
            remainder.free_lines(family).fold(0u64, |mask, line| mask ^ 1 << line.rem_euclid(64))
        })
    });
    [(join.units(), crc(join.definitions())), (prefixes.units(), crc(free_lines.flatten()))]
}

/// A board with queens a knight's move apart in its first `givens` columns, and with these squares blocked.
fn board(size: u32, givens: u32, blocked: &[(u32, u32)]) -> Board {
    let mut board = Board::with_queens(size, (1..=givens).map(|column| (column, 2 * column))).unwrap();
    blocked.iter().for_each(|&(column, row)| board.block(Square::new(column, row)).unwrap());
    board
}

#[test]
fn empty_boards_keep_their_numbering() {
    let expected = [
        (17, [(271, 0xb0f9_eee8), (2786, 0x9c0b_fa85)]),
        (18, [(256, 0xe8e5_fb09), (3420, 0x4caa_889f)]),
        (19, [(933, 0xe826_2e14), (4144, 0x386d_aeeb)]),
        (20, [(1078, 0xfd97_b3f0), (4964, 0xf0c0_270a)]),
        (21, [(3236, 0xa691_8788), (5886, 0xd8dd_ad2a)]),
        (22, [(3634, 0x6963_076e), (6916, 0xd9ea_fc0a)]),
        (23, [(86464, 0x4c17_016c), (8060, 0x7e3d_8188)]),
        (24, [(85861, 0x1eea_7e49), (9324, 0x5048_b6d3)]),
        (25, [(1317224, 0x6e28_39e6), (10714, 0xec86_c307)]),
        (26, [(1303130, 0x1bb1_fc27), (12236, 0xb29f_1559)]),
        (27, [(5048314, 0xbdb2_81ab), (13896, 0x68ce_58df)]),
        (28, [(5020718, 0x119f_b9bb), (15700, 0xa2c5_5a33)]),
        (29, [(19517834, 0x23f6_e83e), (17654, 0x0150_ac40)]),
        (30, [(19406072, 0x37a6_1636), (19764, 0xfc79_6362)]),
        (31, [(75389201, 0x0108_28af), (22036, 0x9526_68f5)]),
        (32, [(75151433, 0xf553_e3a1), (24476, 0x57d7_7e26)]),
    ];
    let found: Vec<_> = (17..=32).map(|size| (size, numberings(&board(size, 0, &[])))).collect();
    assert_eq!(found, expected);
}

#[test]
fn boards_with_givens_or_blocked_squares_keep_their_numbering() {
    let boards = [
        board(18, 0, &[(3, 5)]),
        board(20, 1, &[]),
        board(23, 2, &[(9, 9), (23, 1)]),
        board(27, 3, &[]),
        board(30, 11, &[]),
        board(32, 1, &[]),
        Board::with_queens(25, [(13, 13), (2, 9), (24, 6)]).unwrap(),
    ];
    let expected = [
        [(512, 0xc92e_dce4), (3234, 0x70b2_4e80)],
        [(1815, 0x667f_7f51), (3324, 0x2e36_8306)],
        [(7085, 0x0c12_4907), (4052, 0x9024_6860)],
        [(345696, 0x647a_2030), (5618, 0x3058_1dd5)],
        [(25883, 0x087a_28de), (1226, 0x3735_2ff6)],
        [(150302865, 0x75e4_308e), (19272, 0x2b34_8461)],
        [(11496, 0xb612_2c45), (3303, 0xf383_709b)],
    ];
    assert_eq!(boards.iter().map(numberings).collect::<Vec<_>>(), expected);
}

#[test]
fn lattice_2_keeps_its_numbering() {
    let numbering = |board: Board| {
        let join = Join::new(&Remainder::new(&board).unwrap(), Numbering::Blocks).unwrap();
        (join.units(), crc(join.definitions()))
    };
    let boards = (17..=32).map(|size| board(size, 0, &[])).chain([
        board(18, 0, &[(3, 5)]),
        board(27, 3, &[]),
        board(32, 1, &[]),
    ]);
    let expected = [
        (228, 0x6257_5d9d),
        (221, 0x1ca6_2690),
        (794, 0x081b_70e4),
        (795, 0x58f3_7bbc),
        (2961, 0x39c8_db5e),
        (2877, 0x40d7_416c),
        (10879, 0x1f97_bc51),
        (10780, 0x79ee_5845),
        (41550, 0x89a9_fba0),
        (41081, 0x4e75_f6c4),
        (158501, 0x775d_88cf),
        (157891, 0xecae_89e2),
        (611531, 0xd689_f93d),
        (608010, 0x09fb_0820),
        (2357814, 0x71cc_90a0),
        (2350737, 0x6f08_5a81),
        (814, 0xdc45_4a49),
        (43282, 0xbc97_fd65),
        (4700440, 0x338d_5a77),
    ];
    assert_eq!(boards.map(numbering).collect::<Vec<_>>(), expected);
}

/// The tallies also pin which line of the board each bit of a set stands for, and the weights of symmetry.
#[test]
fn each_unit_keeps_its_tally() {
    let boards = [
        board(13, 0, &[]),
        board(14, 0, &[]),
        board(13, 0, &[(3, 5)]),
        board(17, 3, &[]),
        board(20, 5, &[(9, 1)]),
    ];
    let tallies = |board: &Board| {
        [Scheme::Lattice1, Scheme::Prefix1].map(|scheme| {
            let plan = Solver::new().plan_by(board, Some(scheme), &Watch::default()).unwrap();
            let mut counter = plan.counter();
            let tallies: Vec<u64> =
                (0..plan.units()).map(|unit| counter.tally(unit).unwrap() as u64).collect();
            assert!(tallies.iter().any(|&tally| tally > 0));
            crc(tallies)
        })
    };
    let expected = [
        [0x6d87_8771, 0x785e_e19e],
        [0x1784_ca85, 0x006a_7318],
        [0xfdd5_174c, 0x0e19_69dd],
        [0x5c99_0503, 0xe297_943f],
        [0x14e8_e8cc, 0xe8c1_e4dd],
    ];
    assert_eq!(boards.iter().map(tallies).collect::<Vec<_>>(), expected);
}
