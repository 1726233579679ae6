//! Scoring the replies of language models.

use std::io::Cursor;

use nqueens::batch::{Event, Run};
use nqueens::format::{Reader, Scoring};
use nqueens::{Board, Score, Solver, Verdict, pass_at};

fn score(givens: &[(u32, u32)], size: u32, reply: &str, change: impl FnOnce(&mut Scoring)) -> Score {
    let mut scoring = Scoring::default();
    change(&mut scoring);
    Solver::new().score_reply(&Board::with_queens(size, givens.iter().copied()).unwrap(), reply, &scoring)
}

#[test]
fn only_the_last_marked_answer_is_judged() {
    for (reply, verdict) in [
        ("Try BAD. No.\n<answer>GOOD</answer>", Verdict::Right),
        ("<answer>GOOD</answer> Wait. <ANSWER>BAD</ANSWER>", Verdict::Wrong),
        ("<answer>BAD</answer> \\boxed{GOOD}\nFinal answer: GOOD", Verdict::Wrong),
        ("Cut off by a stop sequence: <answer> GOOD", Verdict::Right),
        ("<answer>\n_ Q _ _\n_ _ _ Q\nQ _ _ _\n_ _ Q _\n</answer>", Verdict::Right),
        ("<answer>\n```json\n{\"rows\": GOOD}\n```\n</answer>", Verdict::Right),
        ("<answer>BAD or GOOD</answer>", Verdict::Garbled),
        ("\\boxed{BAD}, no: $\\boxed{\\left[2,\\, 4,\\ 1, 3\\right]}$.", Verdict::Right),
        ("$$\\boxed{\\text{No Solution}}$$", Verdict::Wrong),
        ("\\boxed{\\{(1,2), (2,4), (3,1), (4,3)\\}}", Verdict::Right),
        ("\\boxed{\\begin{array}{cccc}0&1&0&0\\\\0&0&0&1\\\\1&0&0&0\\\\0&0&1&0\\end{array}}", Verdict::Right),
        ("Answer: BAD\n\n**Final answer:** GOOD\nI hope that helps.", Verdict::Right),
        ("**Final Answer**: `GOOD`.", Verdict::Right),
        ("So the final answer is GOOD.", Verdict::Right),
        ("### Final Answer\n\n```\nGOOD\n```\n```\nBAD\n```", Verdict::Right),
        ("Answer:\n.Q..\n...Q\nQ...\n..Q.\n\nDone.", Verdict::Right),
        ("Final answer: No solution\nGOOD", Verdict::Wrong),
        ("```\nBAD\n```\nBetter:\n```python\nGOOD\n```", Verdict::Right),
        ("<think><answer>GOOD</answer></think>I do not know.", Verdict::Garbled),
        ("<answer>BAD</answer></think>GOOD", Verdict::Right),
        ("<think>It must be <answer>GOOD</answer>, or", Verdict::Missing),
        ("Either BAD or GOOD.", Verdict::Garbled),
        ("BAD\nGOOD", Verdict::Wrong),
        ("<thinking>\\boxed{BAD}</thinking>[THINK]Answer: BAD[/THINK]GOOD", Verdict::Right),
        ("Answer: BAD\nWait, that is wrong. The correct answer is GOOD.", Verdict::Right),
        ("Final answer: GOOD\n\nWrong answer: BAD\nChecking the answer: all rows differ.", Verdict::Right),
        ("<answer>GOOD</answer> is in <answer> tags, that is <answer></answer>.", Verdict::Right),
        ("I must use <answer> tags. \\boxed{q = GOOD}, in \\boxed{} as asked.", Verdict::Right),
        ("Final Answer: The final answer is $GOOD$. I hope it is correct.", Verdict::Right),
        ("**Final answer (rows by column):** rows = GOOD ✅<|im_end|>", Verdict::Right),
        ("Final answer: GOOD or no solution", Verdict::Garbled),
        ("The answer is:\n1. (1, 2)\n2. (2, 4)\n- (3, 1)\n- (4, 3)", Verdict::Right),
        ("Answer: GOOD\nCorrected answer: BAD", Verdict::Wrong),
        ("Answer: BAD\nRevised answer:\nGOOD", Verdict::Right),
        ("Answer: BAD\n**Final solution:** GOOD", Verdict::Right),
        ("Answer: BAD\nThe correct answer should be GOOD.", Verdict::Right),
        ("Answer: GOOD\nWait. The answer is that there is no solution.", Verdict::Wrong),
        ("Final answer: No valid solution exists.", Verdict::Wrong),
        ("Final answer: I found no solution", Verdict::Garbled),
        ("Final answer: GOOD is wrong, so I give up", Verdict::Garbled),
        ("Final answer: GOOD (1-indexed)", Verdict::Right),
        ("Final answer: 2413 (0 conflicts)", Verdict::Right),
        ("Final answer: GOOD (or 3142)", Verdict::Garbled),
        ("Final answer: GOOD, then BAD", Verdict::Garbled),
        ("Final answer: GOOD. 4 queens, in order, and a valid solution.", Verdict::Right),
        ("Final answer: GOOD\nThe answer is 1-indexed.", Verdict::Right),
        (
            r#"Answer: [{"row": 2, "col": 1}, {"col": 2, "row": 4}, {"x": 3, "y": 1}, {"row": 3, "column": 4}]"#,
            Verdict::Right,
        ),
        ("Answer: GOOD\n\nWait. The answer to the puzzle is actually BAD.", Verdict::Wrong),
        ("Answer: GOOD\n**Corrected solution:** BAD", Verdict::Wrong),
        ("Given:\n```\n....\n....\nQ...\n....\n```\nThe solution is GOOD.", Verdict::Right),
        ("```\nGOOD\n```\nThat fails.\n\n**No Solution**", Verdict::Wrong),
        ("Solution:\n1. Place a queen.\n```\nGOOD\n```\nThe solution is valid.", Verdict::Right),
        ("Final answer: GOOD\nAnother solution is BAD.", Verdict::Right),
        ("Final answer (row, column): (2,1), (4,2), (1,3), (3,4)", Verdict::Right),
        ("Final answer: (1,2), (2,4), (3,1), (4,3) (row, col)", Verdict::Wrong),
        ("Final answer:\n\n1. (1,2)\n\n2. (2,4)\n\n3. (3,1) (given)\n\n4. (4,3)\n\nDone.", Verdict::Right),
        ("Final answer: GOOD is not valid.", Verdict::Garbled),
        ("Final answer: GOOD. No two queens share a row or a diagonal.", Verdict::Right),
        ("Final answer:\nGOOD\nNo two queens attack each other.", Verdict::Right),
        ("Final answer:\nGOOD\nOr perhaps it is BAD.", Verdict::Garbled),
        ("Final answer: No Solution. The given queen blocks every branch.", Verdict::Wrong),
        ("### Final Answer\nThe solution is:\n\n```\nGOOD\n```", Verdict::Right),
        ("### Final Answer\nThe solution is GOOD.", Verdict::Right),
        (r#"{"reasoning": "Perhaps the answer is BAD.", "answer": GOOD}"#, Verdict::Right),
        ("Final answer: $(1,2)$, **(2,4)**, `(3,1)`, and (4,3).", Verdict::Right),
        (
            "Final answer:\n1. Column 1: Row 2\n2. row 4, col 2\n3. Column 3: Row 1\n4. Column 4: Row 3",
            Verdict::Right,
        ),
        (
            "Final answer:\n| Row | Column |\n|---|---|\n| 2 | 1 |\n| 4 | 2 |\n| 1 | 3 |\n| 3 | 4 |",
            Verdict::Right,
        ),
        ("Answer:\n. Q . .\n. . . Q\nQ . . .\n. . Q .\n\n1. All 4 rows differ.", Verdict::Right),
        ("Final answer: {\"rows\": GOOD, \"valid\": true}", Verdict::Right),
        ("```\nGOOD\n```\nThis fails, so the puzzle has no solution.", Verdict::Wrong),
        ("Answer: BAD\nWait, that fails. The solution is GOOD.", Verdict::Right),
        ("In (row, column) form, the answer is (2,1), (4,2), (1,3), (3,4).", Verdict::Right),
        ("Answer: (1,2), (2,4), (3,1), (4,3) (column, row), not (row, column)", Verdict::Right),
        ("GOOD", Verdict::Right),
        ("", Verdict::Missing),
    ] {
        let reply = reply.replace("GOOD", "[2, 4, 1, 3]").replace("BAD", "[2, 4, 3, 1]");
        for reply in
            [serde_json::json!({ "answer": reply }).to_string(), serde_json::json!(reply).to_string(), reply]
        {
            let score = score(&[(1, 2)], 4, &reply, |scoring| scoring.extract = true);
            assert_eq!(score.verdict, verdict, "{reply}: {score:?}");
        }
    }
}

#[test]
fn an_answer_is_found_under_any_key() {
    let reply = r#"{"n": 9, "a/b": 2413, "choices": [{}, {"text": "2413"}], "none": null}"#;
    let under = |key: &str| score(&[], 4, reply, |scoring| scoring.answer_key = Some(key.into()));
    assert_eq!(["a/b", "/a~1b", "/choices/1/text"].map(|key| under(key).verdict), [Verdict::Right; 3]);
    assert_eq!(
        ["none", "/choices/0/text", "/choices/x"].map(|key| under(key).verdict),
        [Verdict::Missing; 3]
    );
    assert!(score(&[], 4, r#"{"text": "2413"}"#, |_| {}).reason.ends_with("another key needs `answer_key`"));
}

#[test]
fn an_answer_may_list_only_the_new_queens() {
    for reply in [
        "(2,4) (3,1) (4,3)",
        "[[1, 3], [2, 0], [3, 2]]",
        "b4 c1 d3",
        "[0, 4, 1, 3]",
        "[None, 4, 1, 3]",
        ".Q..\n...Q\n....\n..Q.",
    ] {
        assert_eq!(
            score(&[(1, 2)], 4, reply, |scoring| scoring.add_givens = true).verdict,
            Verdict::Right,
            "{reply}"
        );
        let reason = score(&[(1, 2)], 4, reply, |_| {}).reason;
        assert_eq!(
            reason, "3 queens are too few for a board of size 4; `add_givens` would pass it",
            "{reply}"
        );
    }
    for (reply, verdict) in [
        ("3 1 4 3", Verdict::Right),
        ("2413", Verdict::Right),
        ("a3 c1 d3", Verdict::Wrong),
        ("c1", Verdict::Wrong),
    ] {
        assert_eq!(
            score(&[(1, 2), (2, 4)], 4, reply, |scoring| scoring.add_givens = true).verdict,
            verdict,
            "{reply}"
        );
    }
}

#[test]
fn a_wrong_answer_has_a_true_reason_and_its_attacks() {
    for (size, reply, reason, attacks) in [
        (6, "1 2 2 4 3 6", "3 queens are too few", 0),
        (8, "[2,5,7,4,0,0,0,0]", "4 queens are too few", 0),
        (4, "[[2,4,1,3],\n [3,1,4,2]]", "these are several lists", 0),
        (4, "1 1 1 1", "the queens at (1, 1) and (2, 1) attack", 6),
        (4, "a1 a2 b2 d3", "not one queen in each column", 3),
    ] {
        let score = score(&[], size, reply, |_| {});
        assert!(score.reason.starts_with(reason) && score.attacks == attacks, "{reply}: {score:?}");
    }
}

#[test]
fn pass_at_k_is_the_share_of_the_choices_of_k_answers_that_hold_a_right_one() {
    for (answers, right, k) in
        (1..=7).flat_map(|n| (0..=n).flat_map(move |c| (1..=n).map(move |k| (n, c, k))))
    {
        let choices = || (0u32..1 << answers).filter(|choice| u64::from(choice.count_ones()) == k);
        let share =
            choices().filter(|choice| choice % (1 << right) != 0).count() as f64 / choices().count() as f64;
        assert!((pass_at(k, right, answers).unwrap() - share).abs() < 1e-12);
    }
    assert_eq!([pass_at(3, 1, 2), pass_at(1, 3, 2)], [None; 2]);
}

#[test]
fn a_board_takes_every_answer_with_its_id() {
    let samples = [("b", 1234), ("a", 2413), ("z", 1), ("a", 1234), ("b", 1234), ("a", 1234), ("a", 4321)];
    let answers: String =
        samples.map(|(id, rows)| format!("{{\"id\":\"{id}\",\"answer\":{rows}}}\n")).concat();
    let (answers, mut report) = (Reader::new(Cursor::new(answers)).with_lenient(true), Vec::new());
    Run::new(Reader::new(&b"id,n\na,4\nb,4"[..]), &mut report)
        .check_answers_pass_at("", answers, &[1, 2, 3])
        .unwrap();
    let end = "1 of 6 answers right, 1 extra\npass@1 0.125\npass@2 0.250\npass@3 is undefined: 1 of 2 boards have fewer";
    assert!(String::from_utf8_lossy(&report).contains(end), "{}", String::from_utf8_lossy(&report));
}

/// The report on some lenient answers, and the notes.
fn graded(boards: &'static str, answers: &'static str) -> (String, Vec<String>) {
    let (mut report, mut notes) = (Vec::new(), Vec::new());
    Run::new(Reader::new(boards.as_bytes()), &mut report)
        .with_listener(|event| {
            notes.extend(if let Event::Doubt(_, note) = event { Some(note) } else { None })
        })
        .check_answers("a", Reader::new(answers.as_bytes()).with_lenient(true))
        .unwrap();
    (String::from_utf8(report).unwrap(), notes)
}

#[test]
fn what_an_answer_holds_besides_is_named_once() {
    let answer = "{\"id\": 1, \"solution\": [2, 4, 1, 3], \"response\": \"I give up\"}\n";
    let (_, notes) = graded("4\n4\n", answer.repeat(2).leak());
    assert_eq!(notes.len(), 2);
    assert!(notes[0].ends_with("matched by position"), "{notes:?}");
    assert!(notes[1].contains("from `solution`") && notes[1].ends_with("ignored: `response`"), "{notes:?}");
    assert!(graded("4", r#"{"custom_id": "7"}"#).1[0].ends_with("not by these keys: `custom_id`"));
    let own = r#"{"line":1,"n":4,"status":"solved","queens":[[1,2],[2,4],[3,1],[4,3]]}"#;
    assert_eq!(graded("4", own), ("1 of 1 answers right\n".into(), Vec::new()));
}

#[test]
fn a_status_does_not_stand_in_for_an_answer_beside_it() {
    for (answer, verdict) in [("\"1234\"", Verdict::Wrong), ("null", Verdict::Right), ("[]", Verdict::Right)]
    {
        let reply = format!(r#"{{"status": "unsolvable", "answer": {answer}}}"#);
        assert_eq!(score(&[(1, 1)], 4, &reply, |_| {}).verdict, verdict, "{reply}");
    }
}

#[test]
fn a_broken_answer_stays_with_its_board() {
    let answers = r#"{"score": NaN, "id": "b", "answer": "2413"}
{"id": "c", "answer": "24
{"id": "z", "answer": "2413"}
{"id": "a", "answer": "2413"}"#;
    let (report, _) = graded("id,n\na,4\nb,4\nc,4\n", answers);
    let starts = [
        "a:1: board on line 3: garbled: JSON has no `NaN`",
        "a:2: board on line 4: garbled: EOF",
        "a:3: an extra answer, whose `id`",
        "1 of 3",
    ];
    assert!(report.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{report}");
}

#[test]
fn each_string_is_one_reply_whatever_it_starts_with() {
    let replies = [
        "## Step 1\nAnswer: 2413",
        r#"{"answer": [2, 4, 1, 3]}"#,
        "[[[ Answer:\n. Answer: 2413",
        "# Answer: 2413",
    ];
    let lines = replies.map(|reply| serde_json::json!(reply).to_string()).join("\n");
    for answers in [lines, serde_json::to_string_pretty(&replies).unwrap()] {
        let (mut scoring, mut report) = (Scoring::default(), Vec::new());
        scoring.extract = true;
        let answers = Reader::new(Cursor::new(answers)).with_scoring(scoring);
        Run::new(Reader::new(&b"4\n4\n4\n4"[..]), &mut report).check_answers("", answers).unwrap();
        assert_eq!(String::from_utf8_lossy(&report), "4 of 4 answers right\n");
    }
}
