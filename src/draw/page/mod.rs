//! What a browser shows: the page of a trace, and the parts that the page in `web/` shares with it. The scripts beside
//! this file only draw what they are given, and know no rule of the game.

mod argument;
pub(super) mod search;
mod view;

pub use argument::argument;
pub use search::search;
pub use view::{Mark, Stroke, View};

pub use super::words::{capitalised, line_name, listed};
pub use crate::explain::OpenLines;

/// The HTML of a trace's page, before and after its data.
pub(super) fn around_data() -> (String, String) {
    const SCRIPTS: [&str; 5] = [
        include_str!("address.js"),
        include_str!("board.js"),
        include_str!("player.js"),
        include_str!("search.js"),
        include_str!("trace.js"),
    ];
    let page = include_str!("trace.html")
        .replace("/*style*/", include_str!("page.css"))
        .replace("/*script*/", &SCRIPTS.concat());
    let (before, after) = page.split_once("/*data*/").unwrap_or((&page, ""));
    (before.into(), after.into())
}
