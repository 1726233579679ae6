//! What an answer says.

use crate::board::{Placement, Square};
use crate::format::entry::Item;
use crate::format::fields::Word;

/// Somebody's answer to a board.
#[derive(Clone)]
pub(crate) enum Claim {
    Placement(Placement),
    /// Queens that can be read, but are not one to a column of this board, for this reason.
    Misshapen(Vec<Square>, String),
    Word(Word),
    Garbled(String),
    /// With the reason, if there is more to say.
    Missing(Option<String>),
    /// There was no memory to read it.
    Unread(String),
}

impl Claim {
    pub fn placement(&self) -> Option<&Placement> {
        if let Self::Placement(placement) = self { Some(placement) } else { None }
    }

    pub(super) fn of_queens(mut queens: Vec<Square>, size: u32) -> Self {
        queens.sort_unstable();
        let count = queens.len();
        let reason = match count {
            _ if queens.iter().map(|queen| queen.column).eq(1..=size) => {
                return Self::Placement(Placement::from_rows(queens.iter().map(|queen| queen.row)));
            }
            _ if count == size as usize => "not one queen in each column".into(),
            1 => format!("1 queen is too few for a board of size {size}"),
            _ if count < size as usize => format!("{count} queens are too few for a board of size {size}"),
            _ => format!("{count} queens are too many for a board of size {size}"),
        };
        Self::Misshapen(queens, reason)
    }

    pub(super) fn of_item(item: Item, size: u32) -> Self {
        match item {
            Item::Board(board) if board.size() == size => Self::of_queens(board.queens(), size),
            Item::Board(board) => Self::of_other_size(board.queens(), board.size().into(), size),
            Item::Word(word) => Self::Word(word),
            Item::Invalid(error) if error.is_unread => Self::Unread(error.cause),
            Item::Invalid(error) => Self::Garbled(error.cause),
            Item::Heading => Self::Missing(None),
        }
    }

    pub(super) fn of_other_size(queens: Vec<Square>, said: i64, size: u32) -> Self {
        Self::Misshapen(queens, format!("the answer has size {said}, and the board size {size}"))
    }
}
