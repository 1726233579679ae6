use std::io::Cursor;

use nqueens::batch::Run;
use nqueens::format::{Reader, Style, Writer};
use nqueens::{Answer, Board, Solver, Verdict};

use crate::support::boards::Boards;
use crate::support::on_threads;

/// The first letter of each verdict, and then a `+` for each extra answer.
fn verdicts(boards: &str, answers: &str, lenient: bool) -> String {
    let [boards, answers] = [boards, answers].map(|text| Reader::new(Cursor::new(text.to_owned())));
    let mut text = Vec::new();
    let run = Run::new(boards, &mut text).with_writer(Writer::new(Style::Json));
    let extra = run.check_answers("theirs", answers.with_lenient(lenient)).unwrap().extra;
    let letter = |line: &str| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["verdict"].as_str().unwrap()[..1].to_owned()
    };
    String::from_utf8(text).unwrap().lines().map(letter).collect::<String>() + &"+".repeat(extra as usize)
}

const GRID: &str = ".Q..\n...Q\nQ...\n..Q.\n";

#[test]
fn an_answer_is_scored_in_any_form() {
    let (mut solver, board) = (Solver::new(), Board::with_queens(4, [(1, 2)]).unwrap());
    let right = [
        "2413",
        "**Answer:** `[2, 4, 1, 3]`.",
        "1302",
        "[1, 3, 0, 2].",
        "**2 4 1 3**",
        "Answer: `a2 b4 c1 d3`",
        "4 d3 c1 b4 a2",
        "(2, 0), (0, 1), (3, 2), (1, 3)",
        "4 1 2 2 4 3 1 4 3",
        "1Q2/3Q/Q3/2Q1",
        GRID,
        "0100\n0001\n1000\n0010",
        r#"[".Q..","...Q","Q...","..Q."]"#,
        "[[0,1,0,0],[0,0,0,1],[1,0,0,0],[0,0,1,0]]",
        "Sure:\n```\n2 4 1 3\n```\nAnything else?",
        "(1, 2)\n(2, 4)\n(3, 1)\n(4, 3)",
        r#"{"answer": "[2, 4, 1, 3]", "model": "any"}"#,
        r#"{"rows": [1, 3, 0, 2]}"#,
        "  a b c d\n1 . . Q .\n2 Q . . .\n3 . . . Q\n4 . Q . .",
    ];
    let wrong = [
        "2 4 1",
        "2 4 1 3 3",
        "[2, 4, 1, None]",
        "2 4 0 3",
        "2 4 1 5",
        r#"{"n": 5, "rows": [2, 4, 1, 3]}"#,
        r#"{"queens": [[1, 2]], "solution": null}"#,
        "a2 b4 c1 c3",
        "No solution.",
        "Q\n",
        "1 2 1 2 1 2 1 2",
        "-1 4 1 3",
    ];
    let garbled = ["I give up", "2 4 1 3 or 3 1 4 2", "{", "[]", "2 4 one 3", "2 4 1 3\n3 1 4 2\nno"];
    for (answers, verdict) in [
        (&right[..], Verdict::Right),
        (&wrong, Verdict::Wrong),
        (&garbled, Verdict::Garbled),
        (&["", " \n", "{}"], Verdict::Missing),
    ] {
        for answer in answers {
            let score = solver.score(&board, answer);
            assert_eq!(score.verdict, verdict, "{answer}: {}", score.reason);
        }
    }
    let board = Board::with_queens(5, [(1, 1), (2, 3)]).unwrap();
    for (answer, kind) in [("1 4 2 5 3", "transposed"), ("5 3 1 4 2", "mirrored"), ("2 4 1 3 5", "turned")] {
        assert!(solver.score(&board, answer).reason.ends_with(kind), "{answer}");
    }
}

#[test]
fn exactly_the_completions_pass_among_all_lists_of_rows() {
    let mut solver = Solver::new();
    for case in Boards::many(1, 4..=5, 12) {
        let (size, solutions) = (case.size, case.solutions());
        for code in 0..(size + 1).pow(size) {
            let rows: Vec<u32> = (0..size).map(|column| code / (size + 1).pow(column) % (size + 1)).collect();
            let is_right =
                [0, 1].iter().any(|shift| solutions.contains(&rows.iter().map(|row| row + shift).collect()));
            assert_eq!(
                solver.score(&case.board(), &format!("{rows:?}")).verdict == Verdict::Right,
                is_right,
                "{rows:?}"
            );
        }
    }
}

#[test]
fn no_answer_shifts_another() {
    for (answers, expected) in [
        ("2413\n\n# why\n\"\"\n2413\n\n\n".into(), "rmmr"),
        (format!("{GRID}\n\n{GRID}{GRID}\nNo Solution\n\n"), "rrrw"),
        (format!("No Solution\n\nNo Solution\n\n{GRID}\n2413"), "wwrr"),
        ("No Solution\n\nNo Solution\n2413".into(), "wmwr"),
        ("2413\n{\"answer\": \"[3, 1\n2413".into(), "rgrm"),
        ("0 0 0 0\n".repeat(4) + "2413", "wwww+"),
        (format!("0 1 0 0\n0 0 0 1\n1 0 0 0\n\n{GRID}....\n\n{GRID}"), "wgrm"),
        ("```\n2413\n```\n\n```\n```\n\n```\n2413\n```\n...\n...".into(), "rmrg+"),
        (format!("```\n{GRID}```\n\n```\n{GRID}```\n...\n2413"), "rrgr"),
        ("[2, 4, 1\n1 1 1 1\n1 1 1 1\n[\n  2,\n  4,\n  1,\n  3\n]\n2413".into(), "wwwr+"),
        ("0 1 0 0\n0 0 0 1\n1 0 0 0\n0 0 1 0\n2 . . .\n2 . . .\n2413".into(), "rwwr"),
        ("{\"rows\": [2,4,1,3]}\n\n{\n \"answer\": \"2413\"\n}\n{\"status\": \"unsolvable\"}".into(), "rmrw"),
        ("[\n{\"answer\": \"2413\"},\n\n{\"answer\": null}, {\"answer\": 2413}\n]".into(), "rmrm"),
    ] {
        assert_eq!(verdicts(&"4 1 2\n".repeat(4), &answers, true), expected, "{answers}");
    }
    assert_eq!(
        verdicts("Boards\n4 1 2\n\n4 9 9\n# why\n4 1 1\n", "\n1 2 2 4 3 1 4 3\n?\nNo Solution\n2413", false),
        "rur+"
    );
}

#[test]
fn answers_with_ids_may_come_in_any_order() {
    let answers = [
        r#"{"id":"c","status":"unsolvable"}"#,
        r#"{"id":"z","status":"unknown"}"#,
        r#"{"id":1,"n":1,"queens":[[1,1]]}"#,
    ];
    for lenient in [false, true] {
        assert_eq!(verdicts("id,n\n1,1\nb,1\nc,2\n", &answers.join("\n"), lenient), "rmr+");
    }
}

#[test]
fn a_long_file_is_graded_alike_on_any_number_of_threads() {
    let (mut boards, mut answers, mut expected) = (String::new(), String::new(), String::new());
    let cases: Vec<_> = Boards::many(2, 4..=12, 200)
        .into_iter()
        .filter(|case| case.blocked.is_empty())
        .map(|case| (case.line(), case.first_answer()))
        .collect();
    for (i, (board, answer)) in cases.iter().cycle().take(30_000).enumerate() {
        boards.extend([if i % 97 == 0 { "\n# more\n" } else { "" }, board]);
        answers += if i % 89 == 0 { "Unknown\n" } else { answer };
        expected += if i % 89 == 0 { "w" } else { "r" };
    }
    for (threads, lenient) in [(1, false), (3, false), (2, true)] {
        assert!(on_threads(threads, || verdicts(&boards, &answers, lenient)) == expected);
    }
}

/// A placement in one of many forms, and whether it is a grid over several lines.
fn spelled(random: &mut Boards, rows: &[u32]) -> (String, bool) {
    let lines = |queen: &str, empty: &str, gap: &str| -> Vec<String> {
        let line =
            |y| rows.iter().map(|&row| if row == y { queen } else { empty }).collect::<Vec<_>>().join(gap);
        (1..=rows.len() as u32).rev().map(line).collect()
    };
    let (pairs, rule) = ((1..).zip(rows).collect::<Vec<_>>(), "+---".repeat(rows.len()) + "+");
    let form = random.pick(0..=12);
    let text = match form {
        0 => format!("{rows:?}"),
        1 => format!("{rows:#?}"),
        2 => format!("{pairs:?}"),
        3 => rows.iter().map(|row| format!("{row} ")).collect(),
        4 => format!("{:?}", lines("Q", ".", "")),
        5 => format!("{:#?}", lines("Q", ".", "")),
        6 => format!("[[{}]]", lines("1", "0", ", ").join(random.one_of(&["], [", "],\n ["]))),
        7 => format!("{{\"answer\": {:?}}}", lines("Q", "_", " ").join("\n")),
        8 => random.one_of(&["No Solution", "I give up", "...", "-", "[2, 4, 1"]).into(),
        9 => lines("Q", ".", random.one_of(&["", " "])).join("\n"),
        10 => format!("Solution:\n{}", lines("*", "-", ",").join("\n")),
        11 => format!("{rule}\n| {} |\n{rule}", lines("Q", " ", " | ").join(&format!(" |\n{rule}\n| "))),
        _ => lines("1", "0", " ").join("\n"),
    };
    (text, form >= 9)
}

#[test]
fn a_file_of_answers_gives_the_verdicts_of_its_answers_one_by_one() {
    let (mut random, mut solver) = (Boards::seeded(20), Solver::new());
    for _ in 0..150 {
        let (mut boards, mut answers, mut expected) = (String::new(), String::new(), String::new());
        for _ in 0..12 {
            let board = Board::new(random.one_of(&[1, 4, 5, 6, 8, 11])).unwrap();
            let Answer::Solved(placement) = solver.solve(&board) else { unreachable!() };
            let mut rows: Vec<u32> = placement.rows().collect();
            if random.pick(0..=2) == 0 {
                rows[0] = random.pick(1..=board.size());
            }
            let (answer, is_grid) = spelled(&mut random, &rows);
            boards += &format!("{}\n", board.size());
            // A lone `1` is as much a list as a grid, and so has no empty line after it.
            answers += &(answer.clone()
                + if is_grid && answer != "1" { random.one_of(&["\n\n", "\n"]) } else { "\n" });
            expected += &solver.score(&board, &answer).verdict.as_str()[..1];
        }
        assert_eq!(verdicts(&boards, &answers, true), expected, "{boards}{answers}");
    }
}

#[test]
fn an_answer_may_have_any_number_of_lines() {
    let Answer::Solved(placement) = Solver::new().solve(&Board::new(70_000).unwrap()) else { unreachable!() };
    let answers = format!("{:#?}\nNo Solution", placement.rows().collect::<Vec<_>>());
    assert_eq!(verdicts("70000\n3\n", &answers, true), "rr");
}

#[test]
fn answers_that_wait_for_their_board_are_found_in_the_temporary_file() {
    let answer =
        |id| format!("{{\"id\":{id},\"answer\":\"{}\",\"log\":\"{}\"}}\n", id % 2 * 2413, "x".repeat(3000));
    let boards: String = (0..2000).map(|id| format!("{id},4\n")).collect();
    let answers: String = (1..2002).rev().map(answer).collect();
    assert_eq!(verdicts(&format!("id,n\n{boards}"), &answers, true), format!("mr{}++", "wr".repeat(999)));
}
