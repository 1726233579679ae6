//! Families of odd input, on which a reader could take quadratic time.

/// The name of each family, and its member with this many repeats.
pub fn odd_inputs(repeats: usize) -> impl Iterator<Item = (&'static str, String)> {
    let families = [
        ("frames", "", "+---+---+\n", ""),
        ("dashes", "", "----\n", ""),
        ("rows of a grid", "", ".Q..\n", ""),
        ("rows of zeros", "", "0 0 0 0\n", ""),
        ("labels", "", "  a b c d\n", ""),
        ("titles", "Q.\n..\n", "Solution:\n", ""),
        ("empty lines after a grid", ".Q..\n...Q\nQ...\n..Q.\n", "\n", "x"),
        ("spaced words", "", "No Solution\n\n", ""),
        ("brackets", "", "[", ""),
        ("lines of brackets", "", "[\n", ""),
        ("open lists", "", "[1,\n", ""),
        ("an indented list", "[1\n", " 2\n", ""),
        ("one line of grids", "[", "[\"Q.\",\"..\"],", "]"),
        ("fences", "", "```\n", ""),
        ("braces", "", "{\"answer\":", ""),
        ("lines of braces", "", "{\"a\":\n", ""),
        ("objects on one line", "", "{\"n\":4},", ""),
        ("backslashes", "{\"n\":\"", "\\\\\\\"", ""),
        ("keys", "{", "\"a\":1,", "\"n\":4}"),
        ("hashes", "4,", "#,", ""),
        ("a wide header", "n,", "c,r,", "\n4\n"),
        ("a wide row", "id,n,queens\n1,4,", "1 1 ", "\n"),
        ("an open quote", "id,n\n\"a,4\n", "b,4\n", ""),
        ("open quotes", "id,n\n", "a\"b,\"c\n", ""),
        ("comments", "", "% n\n", "n = 4"),
        ("a list of boards", "[", "(4, [(1, 2)]), ", "]"),
        ("carriage returns", "4", "\r", "\n"),
        ("labels in a reply", "\"", "My solution is 1. The answer (", "\""),
        ("a list in a reply", "\"Answer:", "\\n\\n- row 1, col 2", "\""),
        ("thoughts", "\"", "<think></think>\\\\boxed{answer ", "\""),
    ];
    families
        .into_iter()
        .map(move |(name, start, part, end)| (name, [start, &part.repeat(repeats), end].concat()))
}
