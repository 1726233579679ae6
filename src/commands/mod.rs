//! The methods of [`Run`](crate::batch::Run), one for each command that reads boards. Each maps a plain function
//! over the records, and writes its values as that command does.

mod check;
mod check_answers;
mod convert;
mod count;
mod estimate;
mod explain;
mod express;
mod list;
mod pictures;
mod sample;
mod show;
mod solve;
mod squares;
mod trace;

pub use express::Express;
