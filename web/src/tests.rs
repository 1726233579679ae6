//! The replies, against the oracle.

use serde_json::{Value, json};

use crate::support::boards::Boards;
use crate::support::oracle::Case;
use crate::support::published;

fn replies(question: Value) -> Vec<Value> {
    let mut replies = Vec::new();
    crate::answer(&question.to_string(), &mut |reply| replies.push(serde_json::from_str(reply).unwrap()));
    replies
}

fn last_reply(question: Value) -> Value {
    replies(question).pop().unwrap()
}

/// A square is listed once, as on the page.
fn position(case: &Case) -> Value {
    let (mut placed, mut blocked) = (case.queens.clone(), Vec::from_iter(case.blocked.iter().copied()));
    placed.sort_unstable();
    placed.dedup();
    blocked.sort_unstable();
    json!({"size": case.size, "givens": [], "placed": placed, "blocked": blocked})
}

fn ask(kind: &str, case: &Case) -> Value {
    last_reply(json!({"kind": kind, "position": position(case)}))
}

fn read(text: &str, options: Value) -> Value {
    last_reply(json!({"kind": "read", "text": text, "options": options}))
}

fn case_of(position: &Value) -> Case {
    let list = |key| serde_json::from_value::<Vec<(u32, u32)>>(position[key].clone()).unwrap();
    let queens = [list("givens"), list("placed")].concat();
    Case {
        size: position["size"].as_u64().unwrap() as u32,
        queens,
        blocked: list("blocked").into_iter().collect(),
    }
}

fn marked(view: &Value, kind: &str) -> Vec<(u32, u32)> {
    let marks: Vec<(String, u32, u32)> = serde_json::from_value(view["marks"].clone()).unwrap();
    marks.into_iter().filter(|mark| mark.0 == kind).map(|(_, column, row)| (column, row)).collect()
}

fn words(reply: &Value) -> &str {
    reply["words"].as_str().unwrap()
}

#[test]
fn the_verdict_and_the_heat_map_count_the_oracle_s_solutions() {
    for case in Boards::many(1, 1..=32, 200) {
        let (solutions, verdict, heat) = (case.solutions(), ask("verdict", &case), ask("heat", &case));
        let detail =
            verdict["detail"].as_str().unwrap().replace("exactly one way", "1 ways").replace(',', "");
        match verdict["state"].as_str().unwrap() {
            "open" => assert_eq!(detail, format!("in {} ways", solutions.len()), "{case:?}"),
            "solved" => assert_eq!(solutions.len(), 1),
            state => assert!(solutions.is_empty() && (state == "broken") == case.board().check().is_err()),
        }
        assert_eq!(heat["kind"] == "heat", !solutions.is_empty());
        for column in (1..=case.size).filter(|_| !solutions.is_empty()) {
            for row in (1..=case.size).filter(|&row| !case.queens.contains(&(column, row))) {
                let count = solutions.iter().filter(|rows| rows[column as usize - 1] == row).count();
                let share = heat["shares"][column as usize - 1][row as usize - 1].as_f64().unwrap();
                assert!((share * solutions.len() as f64 - count as f64).abs() < 1e-6, "{case:?}");
            }
        }
    }
}

#[test]
fn a_long_count_comes_after_an_estimate_and_a_hopeless_one_not_at_all() {
    let details = |size| {
        let replies = replies(json!({"kind": "verdict", "position": position(&Case::new(size, vec![]))}));
        Vec::from_iter(replies.iter().map(|reply| reply["detail"].as_str().unwrap().to_owned()))
    };
    assert_eq!(details(16), ["in 14,772,512 ways"]);
    let counted = details(17);
    assert!(counted[1].contains("× 10⁷ ways (standard error ") && counted[2] == "in 95,815,104 ways");
    let estimated = details(20).pop().unwrap();
    let digits = estimated.strip_prefix("in about ").unwrap().split_once(" × 10¹⁰").unwrap().0;
    assert!((digits.parse::<f64>().unwrap() * 1e10 / published(20, 1) as f64 - 1.0).abs() < 0.04);
}

#[test]
fn a_hint_keeps_the_board_solvable_and_its_reason_is_true() {
    let mut seen = [0; 5];
    for case in Boards::many(2, 4..=14, 600).into_iter().chain([Case::new(8, vec![(4, 4), (1, 2)])]) {
        let (hint, solutions) = (ask("hint", &case), case.solutions());
        let count = |(column, row): (u32, u32)| {
            solutions.iter().filter(|rows| rows[column as usize - 1] == row).count()
        };
        let kinds = ["Lift the", "has one open", "would leave", "full search", "No queen is forced"];
        let Some(kind) = kinds.iter().position(|kind| words(&hint).contains(kind)) else {
            if solutions.is_empty() {
                let bare = |case: &Case| Case { queens: Vec::new(), ..case.clone() }.is_solvable();
                assert!(!bare(&case) && bare(&case_of(&hint["next"])), "{case:?}");
            } else {
                assert!(words(&hint).starts_with("Every queen"));
            }
            continue;
        };
        seen[kind] += 1;
        assert!(case_of(&hint["next"]).is_solvable() && (kind == 0) == solutions.is_empty(), "{case:?}");
        assert!(marked(&hint["view"], "wrong").into_iter().all(|square| count(square) == 0), "{case:?}");
        for queen in marked(&hint["view"], "supposed") {
            assert_eq!(count(queen) == solutions.len(), kind < 4, "{case:?}");
        }
    }
    assert!(seen.iter().all(|&count| count > 0), "{seen:?}");
}

#[test]
fn a_hint_frees_the_square_that_spoils_a_puzzle() {
    let position = json!({"size": 8, "givens": [[4, 8], [8, 2]], "placed": [], "blocked": [[7, 7], [4, 1]]});
    let hint = last_reply(json!({"kind": "hint", "position": position}));
    assert_eq!(words(&hint), "The blocked squares leave no completion. Free (7, 7).");
    let hopeless = ask("hint", &Case::new(3, vec![]));
    assert_eq!(words(&hopeless), "No move helps: a board of this size has no completion.");
}

#[test]
fn a_shortage_of_rows_is_argued_in_one_step() {
    let blocked = (1..=6).flat_map(|column| (6..=12).map(move |row| (column, row))).collect();
    let reply = ask("solution", &Case { size: 12, queens: Vec::new(), blocked });
    assert!(words(&reply).contains("need 6 rows"), "{reply}");
}

#[test]
fn a_solution_is_right_and_an_argument_blames_queens_that_have_none() {
    for case in Boards::many(3, 2..=32, 150) {
        let reply = ask("solution", &case);
        if !case.is_solvable() {
            let view = reply["steps"].as_array().map_or(&reply["view"], |steps| &steps.last().unwrap()[1]);
            let queens = [marked(view, "blamed"), marked(view, "fault")].concat();
            assert!(view.is_object() && !Case { queens, ..case.clone() }.is_solvable(), "{case:?}");
        } else if reply["next"].is_null() {
            assert_eq!(ask("verdict", &case)["state"], "solved");
        } else {
            let full = case_of(&reply["next"]);
            assert!(full.queens.len() == case.size as usize && full.is_solvable(), "{case:?}");
        }
    }
}

#[test]
fn a_puzzle_has_one_answer_and_its_hardest_hint_is_of_its_level() {
    let levels = [("easy", "has one open"), ("medium", "would leave"), ("hard", "full search")];
    for (size, seed) in (6..=13).flat_map(|size| [(size, 1), (size, 2)]) {
        for (wanted, (level, _)) in levels.iter().enumerate() {
            let puzzle = last_reply(json!({"kind": "puzzle", "size": size, "level": level, "seed": seed}));
            let (mut case, mut hardest) = (case_of(&puzzle["position"]), 0);
            assert!(case.solutions().len() == 1 && words(&puzzle).contains(level), "{case:?}");
            while case.queens.len() < size {
                let hint = ask("hint", &case);
                hardest =
                    hardest.max(levels.iter().position(|(_, sign)| words(&hint).contains(sign)).unwrap());
                case = case_of(&hint["next"]);
            }
            assert_eq!(hardest, wanted, "{puzzle}");
        }
    }
    let hard = |size| last_reply(json!({"kind": "puzzle", "size": size, "level": "hard", "seed": 1}));
    assert!(words(&hard(4)).starts_with("An easy puzzle") && words(&hard(4)).contains("None that hard"));
    assert_eq!(words(&hard(3)), "A board of size 3 has no solution, so it has no puzzle.");
}

#[test]
fn the_address_and_each_text_read_back_as_the_board() {
    for case in Boards::many(4, 1..=32, 200) {
        let (expected, address) = (position(&case), ask("look", &case));
        let reply = read(address["text"].as_str().unwrap(), json!({}));
        assert_eq!(
            (position(&case_of(&reply["position"])), words(&reply)),
            (expected.clone(), ""),
            "{address}"
        );
        for format in ["lines", "grid", "json", "fen"] {
            let written = last_reply(json!({"kind": "write", "position": expected, "format": format}));
            match written["text"].as_str() {
                Some(text) => {
                    assert_eq!(position(&case_of(&read(text, json!({}))["position"])), expected, "{text}")
                }
                None => assert!(!case.blocked.is_empty() && words(&written).contains("blocked"), "{written}"),
            }
        }
    }
}

#[test]
fn every_part_of_a_text_is_used_or_named() {
    let plain = |text: &str| read(text, json!({}));
    assert_eq!(words(&plain("8 1")), "Line 1, character 3: column `1` has no row.");
    assert!(words(&plain("4 0 1")).contains("`Numbered from 0`"));
    assert_eq!(read("4 0 1", json!({"zero_based": true}))["position"]["placed"], json!([[1, 2]]));
    assert_eq!(read("2 0 0 0", json!({"format": "rows"}))["position"]["placed"], json!([[1, 2]]));
    assert_eq!(plain("1 2 2 4 3 1 4 3")["position"]["size"], 4);
    assert_eq!(
        words(&plain("My boards\n4 1 2\n5\n6\n")),
        "One line was skipped as a heading.\nThis is the first board of 3; the rest were left out."
    );
    assert_eq!(words(&plain("33")), "This board has size 33, and the page is limited to 32.");
    for text in ["", "No Solution", &"8\n".repeat(1 << 20)] {
        assert_eq!(plain(text)["kind"], "error");
    }
}
