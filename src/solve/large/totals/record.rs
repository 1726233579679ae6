//! Writes the search's steps to a certificate. Tasks must come in the order of one depth-first search.
//!
//! Branching on a total defines a threshold between the values below its mean and those above. On each side, that
//! threshold is the *outer* bound: it limits the total in the direction of the mean. Trying a value assumes the
//! opposite, *inner* bound too. Once that is refuted, its negation is the next value's outer bound.

use super::fractions::Fractions;
use super::node::{Node, Open};
use crate::board::Square;
use crate::model::Graph;
use crate::proof::{Certificate, Id, Literal, Threshold};

/// A total of the node being searched.
struct Total {
    squares: Vec<Square>,
    /// The threshold between its lower and its higher values.
    middle: Threshold,
    /// The constraints that it is at least its target, and at most.
    bounds: [Id; 2],
    /// The last inner bound, which is the next outer one.
    inner: Option<Threshold>,
}

pub(super) struct ProofLog<'r, 'a> {
    pub graph: &'r Graph,
    pub certificate: &'r mut Certificate<'a>,
    totals: Vec<Total>,
}

impl<'r, 'a> ProofLog<'r, 'a> {
    pub fn new(graph: &'r Graph, certificate: &'r mut Certificate<'a>) -> Self {
        Self { graph, certificate, totals: Vec::new() }
    }

    pub fn assume_queen(&mut self, queen: Open) {
        self.certificate.assume(Literal::Queen(self.graph.square(queen.candidate())));
    }

    pub fn force(&mut self, queens: &[Open], is_alive: bool) {
        queens.iter().for_each(|queen| self.certificate.force(self.graph.square(queen.candidate())));
        if !is_alive {
            self.certificate.dead_end();
        }
    }

    /// Splits the node's last total between `below` and `below + 1`, and assumes the side in this direction.
    pub fn split(&mut self, node: &Node, below: i32, direction: i32) {
        let last = node.targets.len() - 1;
        let members = node.open.iter().filter(|square| square.totals >> last & 1 != 0);
        let squares: Vec<Square> = members.map(|square| self.graph.square(square.candidate())).collect();
        let middle = self.certificate.threshold(&squares, i64::from(below) + 1);
        self.certificate.assume(Literal::Reached(middle, direction > 0));
        self.totals.truncate(last);
        self.totals.push(Total { squares, middle, bounds: [0; 2], inner: None });
    }

    /// Starts on a value of a total, with its outer bound alone.
    pub fn begin_value(&mut self, total: usize, direction: i32, is_first: bool) {
        let total = &mut self.totals[total];
        let outer = total.inner.take().filter(|_| !is_first).unwrap_or(total.middle);
        total.bounds = if direction > 0 { [outer.at_least, 0] } else { [0, outer.fewer] };
    }

    /// Assumes the inner bound too. Most far values are refuted without it, which saves defining it.
    pub fn assume_value(&mut self, total: usize, direction: i32, value: i32) {
        let total = &mut self.totals[total];
        let inner = self.certificate.threshold(&total.squares, i64::from(value) + i64::from(direction > 0));
        // Beyond the range that these squares allow, the definition of the threshold is itself the conflict.
        if value == 0 || value as usize >= total.squares.len() {
            self.certificate.hint(&[inner.at_least, inner.fewer]);
        }
        self.certificate.assume(Literal::Reached(inner, direction < 0));
        total.bounds[usize::from(direction > 0)] = if direction > 0 { inner.fewer } else { inner.at_least };
        total.inner = Some(inner);
    }

    /// Writes the integer weights last tried, from which the checker closes squares or finds the conflict.
    pub fn weigh(&mut self, fractions: &Fractions) {
        let (lines, weights) = (&fractions.unknowns.lines, &fractions.slack.weights);
        let terms = lines.iter().zip(weights).filter_map(|(&line, &weight)| {
            let line = usize::from(line?);
            Some(match line.checked_sub(self.graph.line_count()) {
                None => self.certificate.term(self.graph.line(line), weight.into()),
                Some(total) => {
                    (self.totals[total].bounds[usize::from(weight > 0)], weight.unsigned_abs().into())
                }
            })
        });
        let terms: Vec<_> = terms.collect();
        self.certificate.add(terms);
    }
}
