//! `sample`, `estimate` and `count --squares`.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::{Sandbox, signal};

fn object(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn draws_are_written_as_a_list_is() {
    let sandbox = Sandbox::new();
    let ran = sandbox
        .write("in", "4 1 2\n4 1 1\n4 9 9\n")
        .run("nqueens sample in --samples 2 --format rows --seed 1", 4);
    assert_eq!(ran.out, "# line 1\n2 4 1 3\n2 4 1 3\n# line 2\nNo Solution\n# line 3\nInvalid Input\n");
    let ran = sandbox.run("nqueens sample 50 --format json", 0);
    assert!(
        object(&ran.out)["exact"] == false && ran.err.contains("approximately") && ran.err.contains("--seed")
    );
    assert!(sandbox.run("nqueens sample 50 --exact", 2).err.contains("limited to 32 empty columns"));
    let twice = sandbox.out("printf '12\\n12\\n' | nqueens sample --seed 1 -q | grep -v '#' | sort -u");
    assert_eq!(twice.lines().count(), 2);
}

#[test]
fn squares_are_by_column_in_json_and_as_the_board_is_drawn_in_text() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.out("nqueens count 4 1 2 --squares"), "1\n0 1 0 0\n0 0 0 1\n1 0 0 0\n0 0 1 0\n\n");
    assert_eq!(
        object(&sandbox.out("nqueens count 4 1 2 --squares --format json"))["squares"][0],
        json!(["0", "1", "0", "0"])
    );
    let shares = object(&sandbox.out("nqueens estimate 4 --squares --format json -q"));
    assert!(
        shares["exact"] == true
            && shares["count"] == "2"
            && shares["squares"][0] == json!([0.0, 0.5, 0.5, 0.0])
    );
    sandbox.run("printf '8 4 4\\n3\\nx\\n' | nqueens count --squares -o map.svg", 4);
    let map = sandbox.read("map.svg");
    assert!(
        ["completions: 8", "% of completions", "completions: 0", "Line 3: Invalid Input"]
            .iter()
            .all(|text| map.contains(text))
    );
    sandbox.refused("nqueens estimate 8 -o map.svg", "only --squares");
}

#[test]
fn zero_is_a_proof_and_a_stopped_estimate_gives_what_it_has() {
    let sandbox = Sandbox::new();
    let none = object(&sandbox.out("nqueens estimate 50 1 1 2 2 --format json -q"));
    assert!(none["status"] == "unsolvable" && none["log10"].is_null() && none["exact"] == true);
    let some = object(&sandbox.run("nqueens estimate 30 --error 0.001% --timeout 1s --format json", 3).out);
    assert!(
        some["status"] == "unfinished" && (some["log10"].as_f64().unwrap() - 20.53).abs() < 0.3,
        "{some}"
    );
    let endless = sandbox
        .shell("exec env --default-signal nqueens estimate 30 --error 0.001% -q")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    std::thread::sleep(std::time::Duration::from_secs(2));
    signal(&endless, "INT");
    let ended = endless.wait_with_output().unwrap();
    assert!(!ended.status.success() && String::from_utf8(ended.stdout).unwrap().contains("e20 "));
}
