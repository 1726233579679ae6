#!/usr/bin/env python3
"""Fail if the call graph of the code under src/ has a cycle.

The graph is read from unoptimised LLVM IR, so it sees through traits, generics, closures and macros.
It cannot follow calls through `dyn` or function pointers. Each run first plants a pair of mutually
recursive functions in a scratch crate, and fails unless it finds them.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SYMBOL = re.compile(r'@"?(_(?:ZN|R)[\w$.]+)')
OURS = re.compile(r"^<?nqueens::| (as|for) nqueens::")
PLANTED = """
pub fn is_even(n: u32) -> bool { n == 0 || Some(n - 1).is_some_and(|n| is_odd(n)) }
pub fn is_odd(n: u32) -> bool { n != 0 && is_even(n - 1) }
"""

Graph = dict[str, set[str]]


def run(tool: str, *arguments: str) -> str:
    """Run a tool of the Rust toolchain in the project's root, and return its output."""
    command = [shutil.which(tool) or tool, *arguments]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout  # noqa: S603


def read_calls(modules: list[Path]) -> tuple[Graph, dict[str, str]]:
    """Return what each function calls, and the readable name of each."""
    calls: Graph = {}
    names: dict[str, str] = {}
    for module in modules:
        name, caller = "", None
        for line in module.read_text().splitlines():
            if caller and line == "}":
                caller = None
            elif caller:
                calls[caller].update(SYMBOL.findall(line))
            elif line.startswith("; ") and not line.startswith("; Function Attrs"):
                name = line[2:]
            elif line.startswith("define") and (symbol := SYMBOL.search(line)):
                caller = symbol[1]
                calls[caller], names[caller] = set(), name
    return calls, names


def path_back_to(start: str, calls: Graph) -> list[str]:
    """Return a chain of calls from a function to itself, or nothing."""
    came_from: dict[str, str] = {}
    queue = [start]
    for caller in queue:
        fresh = calls.get(caller, set()) - came_from.keys()
        came_from.update(dict.fromkeys(fresh, caller))
        queue.extend(fresh)
    if start not in came_from:
        return []
    path = [start, came_from[start]]
    while path[-1] != start:
        path.append(came_from[path[-1]])
    return path[::-1]


def without_dead_ends(calls: Graph) -> Graph:
    """Return the functions from which calls can go on for ever. Only those need a search."""
    while True:
        rest = {caller: callees & calls.keys() for caller, callees in calls.items()}
        rest = {caller: callees for caller, callees in rest.items() if callees}
        if len(rest) == len(calls):
            return rest
        calls = rest


def find_cycle(modules: list[Path]) -> tuple[list[str], int]:
    """Return a cycle through one of the crate's functions, or nothing, and their number."""
    calls, names = read_calls(modules)
    calls = without_dead_ends(calls)
    ours = [symbol for symbol, name in names.items() if OURS.search(name)]
    cycle = next(filter(None, (path_back_to(symbol, calls) for symbol in ours)), [])
    return [names[symbol] for symbol in cycle], len(ours)


def crate_modules() -> list[Path]:
    """Compile the library and the binary to IR, and return the files."""
    modules = []
    for target in ["--lib"], ["--bin", "nqueens"]:
        flags = ["--emit=llvm-ir,link", "-Cdebuginfo=0", "-Ccodegen-units=1", "-Clink-dead-code"]
        output = run(
            "cargo",
            "rustc",
            "--quiet",
            "--locked",
            "--profile=calls",
            "--message-format=json",
            *target,
            "--",
            *flags,
        )
        built = [message for message in map(json.loads, output.splitlines()) if "filenames" in message][-1]
        folder = Path(built["filenames"][0]).parent
        deps = folder if folder.name == "deps" else folder / "deps"
        is_binary = target[0] == "--bin"
        candidates = [
            path for path in deps.glob("nqueens-*.ll") if path.with_suffix("").exists() == is_binary
        ]
        modules.append(max(candidates, key=lambda path: path.stat().st_mtime))
    return modules


def main() -> str | None:
    """Return an error message, or None if all is well."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "nqueens.rs")
        source.write_text(PLANTED)
        run("rustc", "--crate-type=lib", "--emit=llvm-ir", "--out-dir", scratch, str(source))
        if "nqueens::is_odd" not in find_cycle([source.with_suffix(".ll")])[0]:
            return "the check is broken: it missed a planted cycle"
    cycle, functions = find_cycle(crate_modules())
    if cycle or not functions:
        return "recursion under src/:\n  " + "\n  calls ".join(cycle or ["(no function was found at all)"])
    sys.stdout.write(f"no cycle among {functions} functions; a planted one was found\n")
    return None


if __name__ == "__main__":
    sys.exit(main())
