//! A board's [`Model`] for other solvers: standard OPB, DIMACS CNF, and the LP format of CPLEX.

use std::io::{self, Write};

use super::{Model, Relation, push_term};
use crate::board::Square;

/// For a line of up to 6 squares, a clause for each pair is the shortest way to say "at most one".
const LARGEST_PAIRWISE: usize = 6;
/// Readers of the LP format may limit a line to 255 characters.
const TERMS_A_LINE: usize = 10;

/// The number of a square's variable, from 1.
fn number(model: &Model, square: &Square) -> usize {
    model.variables.partition_point(|other| other <= square)
}

/// Writes a comment for each square's variable: `prefix`, its number, and the square as `qC_R`.
fn write_names(out: &mut dyn Write, model: &Model, prefix: &str) -> io::Result<()> {
    let mut name = Vec::new();
    for (&square, number) in model.variables.iter().zip(1..) {
        name.clear();
        push_term(&mut name, "", square);
        writeln!(out, "{prefix}{number} {}", String::from_utf8_lossy(name.trim_ascii_end()))?;
    }
    Ok(())
}

/// Writes standard OPB. It has no `<=`, so "at most one" is negated. It has no empty sum either, so a constraint
/// with no square becomes `x1 >= 2`, which cannot be met. So `x1` is declared even if the model has no variable.
pub(crate) fn write_pb(out: &mut dyn Write, model: &Model) -> io::Result<()> {
    writeln!(out, "* #variable= {} #constraint= {}", model.variables.len().max(1), model.constraint_count())?;
    write_names(out, model, "* x")?;
    model.constraints(|_, relation, squares| {
        if squares.is_empty() {
            return writeln!(out, "+1 x1 >= 2 ;");
        }
        let (coefficient, bound) = if relation == Relation::AtLeastOne { ("+1", 1) } else { ("-1", -1) };
        squares.iter().try_for_each(|square| write!(out, "{coefficient} x{} ", number(model, square)))?;
        writeln!(out, ">= {bound} ;")
    })
}

pub(crate) fn write_cnf(out: &mut dyn Write, model: &Model) -> io::Result<()> {
    write_names(out, model, "c ")?;
    let mut count = 0u64;
    let variables = for_each_clause(model, |_| {
        count += 1;
        Ok(())
    })?;
    writeln!(out, "p cnf {variables} {count}")?;
    for_each_clause(model, |clause| {
        clause.iter().try_for_each(|literal| write!(out, "{literal} "))?;
        writeln!(out, "0")
    })
    .map(drop)
}

/// Calls `visit` with each clause, and returns the number of variables. "At most one" of a long line is split into
/// a chain of short groups: each new variable is implied by three literals, and replaces them in the next group.
fn for_each_clause(model: &Model, mut visit: impl FnMut(&[i64]) -> io::Result<()>) -> io::Result<i64> {
    let mut variables = model.variables.len() as i64;
    model.constraints(|_, relation, squares| {
        let mut rest: Vec<i64> = squares.iter().map(|square| number(model, square) as i64).collect();
        if relation == Relation::AtLeastOne {
            return visit(&rest);
        }
        let mut at_most_one = |group: &[i64]| {
            (0..group.len())
                .try_for_each(|i| group[..i].iter().try_for_each(|other| visit(&[-other, -group[i]])))
        };
        while rest.len() > LARGEST_PAIRWISE {
            variables += 1;
            let mut group = rest.split_off(rest.len() - 3);
            group.push(-variables);
            at_most_one(&group)?;
            rest.push(variables);
        }
        at_most_one(&rest)
    })?;
    Ok(variables)
}

pub(crate) fn write_lp(out: &mut dyn Write, model: &Model) -> io::Result<()> {
    let names = |squares: &[Square], prefix: &str| {
        let mut text = Vec::new();
        for line in squares.chunks(TERMS_A_LINE) {
            text.extend_from_slice(if text.is_empty() { b" " } else { b"\n " });
            line.iter().for_each(|&square| push_term(&mut text, prefix, square));
        }
        text
    };
    // The format has no empty sum, so `zero` stands for one.
    writeln!(out, "Minimize\n objective: zero\nSubject To")?;
    let mut number = 0;
    model.constraints(|_, relation, squares| {
        number += 1;
        write!(out, " c{number}:")?;
        out.write_all(&if squares.is_empty() { b" zero ".to_vec() } else { names(squares, "+ ") })?;
        writeln!(out, "{} 1", if relation == Relation::AtLeastOne { ">=" } else { "<=" })
    })?;
    writeln!(out, "Bounds\n zero = 0\nBinaries")?;
    out.write_all(&names(&model.variables, ""))?;
    writeln!(out, "\nEnd")
}
