//! Files as arguments, the options for replies, and the growth of reading.

use crate::Sandbox;
use crate::support::odd::odd_inputs;

#[test]
fn an_argument_that_names_a_file_is_the_input() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "4 1 2\n").write("5", "4 1 2\n");
    assert_eq!(sandbox.out("nqueens count in.txt; nqueens count 5"), "1\n10\n");
    assert_eq!(sandbox.out("nqueens solve in.txt out.txt && nqueens check out.txt"), "Valid\n");
    assert!(sandbox.out("nqueens show out.txt").starts_with("Line 1: size 4"));
    sandbox.refused("nqueens count in.txt out.txt", "`out.txt` is too many");
    sandbox.refused("nqueens solve in.txt in.txt", "in.txt");
    sandbox.refused("nqueens count absent.txt", "no such file");
    assert_eq!(sandbox.read("in.txt"), "4 1 2\n");
}

#[test]
fn messages_name_this_program_s_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("boards", "4 1 2\n4 1 2\n").write("answers", "{\"text\": \"2413\"}\nb4 c1 d3\n");
    let report = sandbox.run("nqueens check boards --answers answers --lenient", 1).out;
    assert!(report.contains("`--answer-key`") && report.contains("`--add-givens` would pass it"), "{report}");
    sandbox.out("nqueens check boards --answers answers --answer-key text --add-givens");
    sandbox.refused(r#"nqueens count '{"n": 4, "level": 1}'"#, "`--other-keys ignore`");
}

#[test]
fn json_with_a_word_processor_s_quotes_is_refused_for_them() {
    for text in ["{“n”: 4}", "{'n': 4}", r#"{"n": 4, “queens”: []}"#] {
        Sandbox::new().write("in.json", text).refused("nqueens count in.json", "straight double quotes");
    }
}

/// Instructions are counted, so the result does not depend on the machine's load.
#[test]
#[ignore = "needs valgrind"]
fn four_times_the_odd_input_takes_about_four_times_the_instructions() {
    let sandbox = Sandbox::new();
    sandbox.write("boards", "4\n5\n");
    for ((name, short), (_, long)) in odd_inputs(2000).zip(odd_inputs(8000)) {
        for command in ["check -i odd", "check -i boards --answers odd --extract"] {
            let [short, long] = [&short, &long].map(|text| {
                let count = "valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=counts";
                let script =
                    format!("{count} nqueens {command} --threads 1 > log 2>&1; grep summary: counts");
                sandbox.write("odd", text).out(&script)["summary:".len()..].trim().parse::<u64>().unwrap()
            });
            assert!(long < 5 * short, "{name}, {command}: {short} and {long}");
        }
    }
}
