//! Answers the page's questions. Both are JSON, and `types.d.ts` describes them to the scripts.

mod deduce;
mod hint;
mod position;
mod puzzle;
mod show;
mod text;
mod verdict;

#[cfg(test)]
#[path = "../../tests/support/mod.rs"]
mod support;
#[cfg(test)]
mod tests;

use nqueens::Solver;
use nqueens::page::{View, capitalised};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use position::Position;

/// A phone's browser may end a tab that takes much more.
const MOST_MEMORY: u64 = 256 << 20;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Question {
    Look { position: Position },
    Verdict { position: Position },
    Hint { position: Position },
    Solution { position: Position },
    Heat { position: Position },
    Search { position: Position },
    Puzzle { size: u32, level: deduce::Level, seed: u64 },
    Read { text: String, given: Option<String>, options: text::Options },
    Write { position: Position, format: text::Output },
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Reply {
    /// The board as it stands, and the texts for its address.
    Look {
        view: View,
        text: String,
        given: Option<String>,
    },
    Verdict {
        state: verdict::State,
        detail: String,
    },
    /// Words, with their picture, and the position that following them would give.
    Note {
        words: String,
        view: Option<View>,
        next: Option<Position>,
    },
    Heat {
        words: String,
        view: View,
        shares: Vec<Vec<f64>>,
    },
    Argument {
        steps: Vec<(String, View)>,
    },
    Search {
        search: Box<RawValue>,
    },
    Board {
        position: Position,
        words: String,
    },
    Text {
        text: String,
    },
    Error {
        words: String,
    },
}

impl Reply {
    fn words(words: impl Into<String>) -> Self {
        Self::Note { words: words.into(), view: None, next: None }
    }
}

/// Gives `send` one reply, or for long work several, each better than the last.
pub fn answer(question: &str, send: &mut dyn FnMut(&str)) {
    let mut send = |reply: Reply| send(&serde_json::to_string(&reply).expect("no reply has a map"));
    let last = last_reply(question, &mut send);
    send(last.unwrap_or_else(|error| Reply::Error { words: sentence(&error.to_string()) }));
}

fn last_reply(question: &str, send: &mut dyn FnMut(Reply)) -> Result<Reply> {
    let solver = &mut Solver::new().with_memory_limit(MOST_MEMORY);
    match serde_json::from_str(question)? {
        Question::Look { position } => show::look(&position),
        Question::Verdict { position } => verdict::judge(solver, &position.board()?, send),
        Question::Hint { position } => hint::hint(solver, &position),
        Question::Solution { position } => show::solution(solver, &position),
        Question::Heat { position } => show::heat(solver, &position, send),
        Question::Search { position } => show::search(&position),
        Question::Puzzle { size, level, seed } => puzzle::new(solver, size, level, seed),
        Question::Read { text, given, options } => text::read(&text, given.as_deref(), options),
        Question::Write { position, format } => text::write(&position, format),
    }
}

/// One of the library's messages, as a sentence.
fn sentence(message: &str) -> String {
    capitalised(message) + "."
}

/// The one function that the worker calls.
#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn ask(question: &str) {
    #[wasm_bindgen::prelude::wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_name = postMessage)]
        fn post(reply: &str);
    }
    answer(question, &mut |reply| post(reply));
}
