//! Pictures of boards, and explanations for people. Column 1 is on the left and row 1 at the bottom, and no
//! meaning rests on colour alone.

mod cases;
mod explain;
mod scene;
mod show;
mod svg;
mod terminal;
mod trace;
mod words;

pub use show::Picture;
pub(crate) use show::text_picture;
