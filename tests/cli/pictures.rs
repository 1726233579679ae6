use crate::Sandbox;

#[test]
fn marks_differ_without_colour() {
    let sandbox = Sandbox::new();
    sandbox
        .write("in.json", r#"{"n": 4, "queens": [[1, 2]], "blocked": [[4, 4]]}"#)
        .write("a.txt", "1 2 2 4 3 1 4 2\n");
    let expected = "Line 1: size 4, the queens at (1, 2) and (4, 2) attack each other\n";
    let picture = sandbox.out("nqueens show -i in.json --answers a.txt");
    assert!(picture.starts_with(expected), "{picture}");
    assert!(
        picture.contains("4  . !q! .  x\n3  .  .  *  .\n2 !Q! *  * !q!\n1  .  . !q! .\n   1  2  3  4\n"),
        "{picture}"
    );
    let coloured = ["4 --color always", "--color always 4", "--color 4", "4 --color"];
    let coloured = coloured.map(|arguments| sandbox.out(&format!("nqueens show {arguments}")));
    assert!(coloured.iter().all(|picture| picture.contains('\x1b') && *picture == coloured[0]));
    assert!(!sandbox.out("nqueens show --color never 4").contains('\x1b'));
}

#[test]
fn svg_draws_any_size_and_lets_no_markup_through() {
    let sandbox = Sandbox::new();
    sandbox
        .write("in.txt", "4 1 2\n4\n")
        .write("a.txt", "1 2 2 4 3 1 4 3\n<script>&\x07 1\n")
        .out("nqueens show -i in.txt --answers a.txt -o a.svg");
    let svg = sandbox.read("a.svg");
    assert!(svg.contains("&lt;script&gt;&amp;") && !svg.contains("<script") && !svg.contains('\x07'));
    // Each symbol is in the legend too.
    assert_eq!(["given", "added"].map(|symbol| svg.matches(&format!("href=\"#{symbol}\"")).count()), [2, 4]);
    sandbox.out("nqueens solve 100000 | nqueens show -o wide.svg");
    assert!(
        sandbox.read("wide.svg").contains("href=\"#given-dot\"")
            && sandbox.read("wide.svg").ends_with("</svg>\n")
    );
}

#[test]
fn the_picture_of_an_explanation_is_one_panel_wide_and_follows_the_screen() {
    let sandbox = Sandbox::new();
    sandbox.out("nqueens explain 6 1 1 -o why.svg");
    let svg = sandbox.read("why.svg");
    let start = svg.lines().next().unwrap();
    assert!(start.contains(r#"viewBox="0 0 470 "#) && start.contains("width:min(100%,"), "{start}");
}

#[test]
fn explain_gives_each_kind_of_proof_as_json() {
    let explain = |board: &str| -> serde_json::Value {
        serde_json::from_str(&Sandbox::new().out(&format!("nqueens explain --format json {board}"))).unwrap()
    };
    assert_eq!(explain("8 1 1 5 2 3 3")["proof"].to_string(), r#"{"kind":"attack","queens":[[1,1],[3,3]]}"#);
    let closed = explain("4 1 1 2 3");
    assert_eq!(
        closed["proof"].to_string(),
        r#"{"columns":{"3":1},"differences":{},"kind":"weights","rows":{},"sums":{}}"#
    );
    assert_eq!(closed["core"].as_array().unwrap().len(), 1);
    assert_eq!(explain("6 1 1")["status"], "unsolvable");
    let free = explain("4");
    assert_eq!((&free["unique"], free["viable"].as_array().unwrap().len()), (&false.into(), 8));
    assert_eq!(Sandbox::new().out("nqueens explain 4 1 2 --format json | nqueens check"), "Valid\n");
}
