//! Finds a cycle of calls through a student's own functions, in the call graph that GCC has before it optimises.
//!
//! GCC looks for its compilers proper, `cc1` and `cc1plus`, in `COMPILER_PATH` first. A script there adds the option that
//! dumps the graph, so this works under any makefile, and nothing is compiled twice.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;

const HOOK: &str = r#"#!/bin/sh
unset COMPILER_PATH
exec "$("$COLLECT_GCC" -print-prog-name="${0##*/}")" "$@" -fdump-ipa-cgraph="${0%/*}/$$.graph"
"#;
/// How many functions of a cycle are named.
const NAMED: usize = 6;

/// The folder in which a build leaves its call graphs.
pub struct Recorder(PathBuf);

impl Recorder {
    pub fn new(scratch: &Path) -> io::Result<Self> {
        let folder = scratch.join("calls");
        fs::create_dir(&folder)?;
        for compiler in ["cc1", "cc1plus"] {
            fs::write(folder.join(compiler), HOOK)?;
            #[cfg(unix)]
            fs::set_permissions(folder.join(compiler), std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        }
        Ok(Self(folder))
    }

    pub fn attach(&self, build: &mut Command) {
        build.env("COMPILER_PATH", &self.0).env("CCACHE_DISABLE", "1");
    }

    /// Such as `solve -> place -> solve`, or an empty text. `None` if GCC compiled nothing.
    pub fn cycle(&self) -> Option<String> {
        let mut graph = Graph::default();
        let dumps = fs::read_dir(&self.0).ok()?.flatten().map(|entry| entry.path());
        for dump in
            dumps.filter(|path| path.extension().is_some_and(|ending| ending == "graph") && path.is_file())
        {
            graph.add_file(&symbols(BufReader::new(File::open(dump).ok()?)));
        }
        graph.link_function_objects();
        (!graph.functions.is_empty()).then(|| graph.cycle().unwrap_or_default())
    }
}

/// One entry of a dump's symbol table.
#[derive(Default)]
struct Symbol {
    number: u64,
    /// As the linker knows it.
    name: String,
    declaration: String,
    is_public: bool,
    is_defined: bool,
    /// The compiler wrote it, as it does a default destructor and a lambda.
    is_artificial: bool,
    callees: Vec<u64>,
}

/// The number in a word such as `solve/12`.
fn number_of(word: &str) -> Option<u64> {
    word.rsplit_once('/')?.1.parse().ok()
}

/// The first table of a dump. An entry is a line `NAME/NUMBER (DECLARATION)`, and indented lines about it.
fn symbols(dump: impl BufRead) -> Vec<Symbol> {
    let lines =
        dump.split(b'\n').map_while(Result::ok).map(|line| String::from_utf8_lossy(&line).into_owned());
    let table = lines.skip_while(|line| !line.starts_with("Initial Symbol table")).skip(1);
    let mut symbols: Vec<Symbol> = Vec::new();
    for line in table.take_while(|line| !line.starts_with("Removing ") && !line.ends_with("Symbol table:")) {
        let has = |word| line.split(' ').any(|found| found == word);
        match (line.strip_prefix("  ").and_then(|line| line.split_once(':')), symbols.last_mut()) {
            (Some(("Type", _)), Some(symbol)) => symbol.is_defined = has("function") && has("analyzed"),
            (Some(("Visibility", _)), Some(symbol)) => {
                (symbol.is_public, symbol.is_artificial) = (has("public"), has("artificial"));
            }
            (Some(("Calls", callees)), Some(symbol)) => {
                symbol.callees.extend(callees.split(' ').filter_map(number_of))
            }
            // A constructor is often another name for its twin.
            (Some(("References", target)), Some(symbol)) if has("(alias)") => {
                symbol.callees.extend(target.split(' ').filter_map(number_of));
            }
            _ if line.starts_with(' ') => {}
            _ => {
                let head = line.match_indices(" (").find_map(|(at, _)| Some((at, number_of(&line[..at])?)));
                symbols.extend(head.map(|(at, number)| Symbol {
                    number,
                    name: line[..at].rsplit_once('/').unwrap_or_default().0.into(),
                    declaration: line[at + 2..].into(),
                    ..Symbol::default()
                }));
            }
        }
    }
    symbols
}

impl Symbol {
    /// Its name for a person, if the student wrote it. Libraries use `std`, which is mangled as `S`, and names that
    /// start with an underscore.
    fn own_name(&self) -> Option<String> {
        let outermost = self
            .name
            .strip_prefix("_Z")
            .map(|name| name.trim_start_matches(['Z', 'N', 'K', 'V', 'R', 'O', 'L']));
        let is_library = outermost.is_some_and(|name| {
            name.starts_with('S') || name.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with("__")
        });
        let declaration = self.declaration.split(" [with ").next()?;
        let is_lambda = declaration.contains("::<lambda(") && self.is_artificial;
        if !self.is_defined || is_library || self.name.contains(' ') || self.is_artificial && !is_lambda {
            return None;
        }
        let mut depth = 0;
        let is_outside_templates = |c: &char| {
            depth += i32::from(*c == '<');
            let is_outside = depth <= 0;
            depth -= i32::from(*c == '>');
            is_outside
        };
        let plain: String =
            declaration.chars().filter(is_outside_templates).take_while(|c| !"()".contains(*c)).collect();
        let name = plain.rsplit([' ', '*', '&']).next()?.replace("{anonymous}::", "");
        Some(if is_lambda { format!("a lambda in {name}") } else { name })
    }
}

#[derive(Default)]
struct Function {
    name: String,
    own_name: Option<String>,
    is_defined: bool,
    callees: Vec<usize>,
}

#[derive(Default)]
struct Graph {
    functions: Vec<Function>,
    public: HashMap<String, usize>,
}

impl Graph {
    fn add_file(&mut self, symbols: &[Symbol]) {
        let mut place = |symbol: &Symbol| {
            let next = self.functions.len();
            let place =
                if symbol.is_public { *self.public.entry(symbol.name.clone()).or_insert(next) } else { next };
            self.functions.extend(
                (place == next).then(|| Function { name: symbol.name.clone(), ..Function::default() }),
            );
            (symbol.number, place)
        };
        let places: HashMap<u64, usize> = symbols.iter().map(&mut place).collect();
        for symbol in symbols.iter().filter(|symbol| symbol.is_defined) {
            let function = &mut self.functions[places[&symbol.number]];
            (function.own_name, function.is_defined) = (symbol.own_name(), true);
            function.callees.extend(symbol.callees.iter().filter_map(|callee| places.get(callee)));
        }
    }

    /// A `std::function` calls through a pointer. Its target is known where only one has its signature.
    fn link_function_objects(&mut self) {
        for caller in 0..self.functions.len() {
            let signature = self.functions[caller]
                .name
                .strip_prefix("_ZNKSt8functionI")
                .and_then(|rest| rest.split_once("EEcl"));
            let Some(handler) =
                signature.map(|(signature, _)| format!("_ZNSt17_Function_handlerI{signature}"))
            else {
                continue;
            };
            let is_target = |function: &Function| {
                function.is_defined
                    && function.name.starts_with(&handler)
                    && function.name.contains("9_M_invoke")
            };
            let targets: Vec<usize> =
                (0..self.functions.len()).filter(|&at| is_target(&self.functions[at])).collect();
            if let [only] = targets[..] {
                self.functions[caller].callees.push(only);
            }
        }
    }

    /// The shortest cycle through the first of the student's functions, by name, that is on one.
    fn cycle(&self) -> Option<String> {
        let mut own: Vec<(&String, usize)> = self
            .functions
            .iter()
            .zip(0..)
            .filter_map(|(function, place)| Some((function.own_name.as_ref()?, place)))
            .collect();
        own.sort();
        own.into_iter().find_map(|(name, start)| {
            let (mut queue, mut caller_of, mut next) = (vec![start], HashMap::new(), 0);
            while !caller_of.contains_key(&start) {
                let caller = *queue.get(next)?;
                for &callee in &self.functions[caller].callees {
                    caller_of.entry(callee).or_insert_with(|| {
                        queue.push(callee);
                        caller
                    });
                }
                next += 1;
            }
            let backwards = std::iter::successors(Some(caller_of[&start]), |place| Some(caller_of[place]));
            let between = backwards.take_while(|&place| place != start);
            let mut names: Vec<&str> =
                between.filter_map(|place| self.functions[place].own_name.as_deref()).collect();
            names.push(name);
            names.reverse();
            names.dedup();
            if names.len() > NAMED {
                names.splice(NAMED.., ["..."]);
            }
            Some(format!("{} -> {name}", names.join(" -> ")))
        })
    }
}
