//! Pictures of boards, and explanations for people. Column 1 is on the left and row 1 at the bottom, and no
//! meaning rests on colour alone.

mod explain;
mod scene;
mod show;
mod svg;
mod terminal;
mod words;

pub use show::Picture;
