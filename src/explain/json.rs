//! Explanations in JSON.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::board::{Board, Fault, Origin, Square};
use crate::explain::{Explanation, Line};
use crate::proof::{Proof, Weights};

type JsonSquare = [u32; 2];

#[derive(Serialize)]
struct JsonExplanation {
    line: u64,
    n: u32,
    #[serde(flatten)]
    findings: Findings,
    /// False if the work budget ran out.
    complete: bool,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
enum Findings {
    Unsolvable { proof: JsonProof, core: Vec<JsonSquare>, cases: Vec<JsonCase> },
    Solved { queens: Vec<JsonSquare>, unique: Option<bool>, viable: Vec<JsonSquare> },
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum JsonProof {
    Attack {
        queens: Vec<JsonSquare>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        blocked: bool,
    },
    Weights {
        columns: BTreeMap<u32, i64>,
        rows: BTreeMap<u32, i64>,
        sums: BTreeMap<i64, i64>,
        differences: BTreeMap<i64, i64>,
    },
    Search,
}

#[derive(Serialize)]
struct JsonCase {
    assume: Vec<JsonSquare>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<u32>,
    open: Vec<JsonSquare>,
}

fn pairs(squares: impl IntoIterator<Item = Square>) -> Vec<JsonSquare> {
    squares.into_iter().map(|square| [square.column, square.row]).collect()
}

fn reason(proof: &Proof) -> JsonProof {
    match (proof, proof.weights()) {
        (Proof::Fault(Fault::Attack(a, b)), _) => {
            JsonProof::Attack { queens: pairs([*a, *b]), blocked: false }
        }
        (Proof::Fault(Fault::Blocked(queen)), _) => {
            JsonProof::Attack { queens: pairs([*queen]), blocked: true }
        }
        (_, Some(Weights { columns, rows, sums, differences })) => {
            JsonProof::Weights { columns, rows, sums, differences }
        }
        (_, None) => JsonProof::Search,
    }
}

pub(crate) fn write(out: &mut Vec<u8>, line: u64, board: &Board, explanation: &Explanation, origin: Origin) {
    let named = |squares: &[Square]| pairs(squares.iter().map(|&square| origin.square(square)));
    let case = |case: &crate::explain::Case| {
        let (column, row) = match case.line {
            Line::Column(column) => (Some(origin.name(column)), None),
            Line::Row(row) => (None, Some(origin.name(row))),
        };
        JsonCase { assume: named(&case.assume), column, row, open: named(&case.open) }
    };
    let (findings, complete) = match explanation {
        Explanation::Unsolvable { proof, cases, core, core_is_minimal } => (
            Findings::Unsolvable {
                proof: reason(&proof.named_from(origin)),
                core: named(core),
                cases: cases.iter().map(case).collect(),
            },
            *core_is_minimal,
        ),
        Explanation::Solvable { example, unique, viable, viable_is_complete, .. } => (
            Findings::Solved {
                queens: named(&example.queens().collect::<Vec<_>>()),
                unique: *unique,
                viable: named(viable),
            },
            *viable_is_complete,
        ),
    };
    serde_json::to_writer(&mut *out, &JsonExplanation { line, n: board.size(), findings, complete })
        .expect("numbers can always be written to memory");
    out.push(b'\n');
}
