/// Which of a board's completions are listed or counted. The default is all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    /// The most that are wanted.
    pub limit: Option<u128>,
    /// One from each class of rotations and reflections. The board must be empty.
    pub fundamental: bool,
}
