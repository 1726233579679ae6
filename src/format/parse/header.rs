//! What the header of a table says about its columns.

use csv::ByteRecord;

use crate::format::flaw::{listed, quoted};

/// What a column's squares are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::format) enum Role {
    Given,
    Blocked,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::format) enum Column {
    Size,
    Id,
    /// The column of a square, whose row is at this place in the table.
    Square(Role, usize),
    /// The row of such a square, whose column is at this place.
    Row(Role, usize),
    /// With whether each pair has its row first.
    List(Role, bool),
    /// Its name suggests a coordinate, but not whose.
    Unclear,
    Unnamed,
    Other,
}

#[derive(Debug)]
pub(in crate::format) struct Header {
    /// With their names, quoted for a message. Unnamed ones at the end are left out.
    pub columns: Vec<(Column, String)>,
    /// Whether it starts as `lines` does and contradicts that nowhere.
    pub fits_lines: bool,
    /// Whether it names a column of squares.
    pub has_squares: bool,
    /// Such as `n,a,b` or `n,col,ligne`.
    pub may_name_coordinates: bool,
    /// Such as `n,position` or `n,col_a,row_a`.
    pub names_only_places: bool,
    /// The place of the size, if exactly one column has it.
    pub size: Option<usize>,
    pub id: Option<usize>,
    /// The names that are not used.
    pub ignored: Option<String>,
}

/// A name, before the columns and rows of squares are paired up.
enum Name {
    Whole(Column),
    /// With the square's number as written, and whether it is the row.
    Coordinate(Role, String, bool),
}

/// Whether some words in lower case name a row, and later a column.
pub(in crate::format) fn names_row_first(text: &str) -> bool {
    let place = |starts: [&str; 2], letters: [&str; 2]| {
        let mut words = text.split(|c: char| !c.is_alphabetic());
        words.position(|word| starts.iter().any(|start| word.starts_with(start)) || letters.contains(&word))
    };
    let (row, column) = (place(["row", "rank"], ["r", "y"]), place(["col", "file"], ["c", "x"]));
    row.zip(column).is_some_and(|(row, column)| row < column)
}

fn name(cell: &[u8]) -> Name {
    const GIVEN: &[&str] = &["queens", "queen", "givens", "given", "placed", "position", "pos", "board", "q"];
    const BLOCKED: &[&str] = &["blocked", "blocks", "block"];
    let text = String::from_utf8_lossy(cell).to_lowercase();
    let is_row_first = names_row_first(&text);
    // A remark in brackets is no part of the name, unless it may say that numbers start from 0.
    let text =
        text.split_once('(').filter(|(_, remark)| !remark.contains('0')).map_or(&*text, |(name, _)| name);
    let (word, number): (String, String) =
        text.chars().filter(|c| c.is_alphanumeric()).partition(|c| c.is_alphabetic());
    let strip = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| word.strip_prefix(prefix));
    let (role, bare) =
        strip(BLOCKED).map_or((Role::Given, strip(GIVEN).unwrap_or(&word)), |bare| (Role::Blocked, bare));
    let bare =
        ["index", "ofqueen", "number"].iter().find_map(|suffix| bare.strip_suffix(suffix)).unwrap_or(bare);
    let is_plain = number.is_empty() && role == Role::Given;
    Name::Whole(match bare {
        "col" | "cols" | "column" | "columns" | "c" | "x" => return Name::Coordinate(role, number, false),
        "row" | "rows" | "r" | "y" => return Name::Coordinate(role, number, true),
        "n" | "size" | "dim" | "dimension" if is_plain => Column::Size,
        "id" if is_plain => Column::Id,
        "" | "squares" | "queens"
            if ["queen", "given", "placed", "block"].iter().any(|list| word.starts_with(list)) =>
        {
            if word.ends_with("number") || word.ends_with("index") {
                Column::Other
            } else {
                Column::List(role, is_row_first)
            }
        }
        _ if word.is_empty() && number.is_empty() => Column::Unnamed,
        _ => {
            let last =
                text.rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default();
            let is_coordinate =
                matches!(last, "col" | "column" | "row" | "x" | "y" | "i" | "j" | "file" | "rank");
            if is_coordinate { Column::Unclear } else { Column::Other }
        }
    })
}

impl Header {
    pub fn new(cells: &ByteRecord) -> Self {
        let mut names: Vec<Name> = cells.iter().map(name).collect();
        while names.pop_if(|name| matches!(name, Name::Whole(Column::Unnamed))).is_some() {}
        let (mut columns, mut coordinates) = (Vec::new(), Vec::new());
        for (place, name) in names.into_iter().enumerate() {
            let column = match name {
                Name::Whole(column) => column,
                Name::Coordinate(role, number, is_row) => {
                    coordinates.push((role, number, is_row, place));
                    Column::Unclear
                }
            };
            columns.push((column, quoted(cells[place].trim_ascii())));
        }
        let mut fits_lines = matches!(columns.first(), Some((Column::Size, _)))
            && coordinates
                .iter()
                .all(|&(role, _, is_row, place)| role == Role::Given && is_row == (place % 2 == 0));
        coordinates.sort_unstable();
        for square in coordinates.chunk_by(|a, b| (a.0, &a.1) == (b.0, &b.1)) {
            let (across, up) = square.split_at(square.partition_point(|&(_, _, is_row, _)| !is_row));
            for (&(role, .., column), &(.., row)) in
                across.iter().zip(up).filter(|_| across.len() == up.len())
            {
                (columns[column].0, columns[row].0) = (Column::Square(role, row), Column::Row(role, column));
                fits_lines &= row == column + 1;
            }
        }
        // A lone name such as `rank` is no coordinate.
        let mut unclear = columns.iter_mut().filter(|(column, _)| *column == Column::Unclear);
        if let (Some((only, _)), None, true) = (unclear.next(), unclear.next(), coordinates.is_empty()) {
            *only = Column::Other;
        }
        // `lines` has no holes, and has the file before the rank.
        fits_lines &= columns.iter().enumerate().all(|(place, (column, name))| {
            let has = |words: &[&str]| words.iter().any(|word| name.to_lowercase().contains(word));
            let is_hole = has(&["hole", "forbid", "exclu", "obstacle", "wall"]);
            let is_rank_first = *column == Column::Unclear && place % 2 == 1 && has(&["rank", "row"]);
            !(matches!(column, Column::Id | Column::List(Role::Blocked, _)) || is_hole || is_rank_first)
        });
        let places = |wanted: Column| {
            (0..columns.len()).filter(|&place| columns[place].0 == wanted).collect::<Vec<_>>()
        };
        let (sizes, id) = (places(Column::Size), places(Column::Id).first().copied());
        let has_squares =
            columns.iter().any(|(column, _)| matches!(column, Column::Square(..) | Column::List(..)));
        let others = columns.iter().filter(|(column, _)| matches!(column, Column::Other | Column::Unclear));
        let ignored = listed(others.map(|(_, name)| name.clone()));
        let later = || columns.iter().skip(1);
        let is_place =
            |name: String| ["`pos", "`square", "`col_", "`row_"].iter().any(|start| name.starts_with(start));
        Self {
            may_name_coordinates: later().all(|(_, name)| name.len() == "`a`".len())
                || later().any(|(column, _)| *column == Column::Unclear),
            names_only_places: later().all(|(_, name)| is_place(name.to_lowercase())),
            ignored,
            columns,
            fits_lines,
            has_squares,
            size: sizes.first().copied().filter(|_| sizes.len() == 1),
            id,
        }
    }

    /// Whether a column holds labels, among which `b1` is no square.
    pub fn is_label(&self, place: usize) -> bool {
        ["`name`", "`label`", "`class`"]
            .iter()
            .any(|label| label.eq_ignore_ascii_case(&self.columns[place].1))
    }

    /// Whether any column passes `test`, which is also given its place.
    pub fn has(&self, test: impl Fn(&Column, usize) -> bool) -> bool {
        self.columns.iter().enumerate().any(|(place, (column, _))| test(column, place))
    }
}
