//! Which square to decide next: of those that are undecided, the one that last had a part in a conflict.
//! This is the move-to-front queue of Ryan, and of Biere and Fröhlich.

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Link {
    earlier: u32,
    later: u32,
    /// It falls along the queue.
    stamp: u64,
}

pub(super) struct Order {
    links: Vec<Link>,
    front: u32,
    /// Every square before this one is decided.
    cursor: u32,
}

impl Order {
    /// At first the squares are in the order of their numbers.
    pub fn new(squares: u32) -> Self {
        let link = |square: u32| Link {
            earlier: square.wrapping_sub(1),
            later: if square + 1 < squares { square + 1 } else { NONE },
            stamp: (squares - square).into(),
        };
        Self { links: (0..squares).map(link).collect(), front: 0, cursor: 0 }
    }

    pub fn next(&mut self, is_undecided: impl Fn(u32) -> bool) -> Option<u32> {
        loop {
            let link = self.links.get(self.cursor as usize)?;
            if is_undecided(self.cursor) {
                return Some(self.cursor);
            }
            self.cursor = link.later;
        }
    }

    /// Takes note that a square is undecided again.
    #[inline]
    pub fn reopen(&mut self, square: u32) {
        if self
            .links
            .get(self.cursor as usize)
            .is_none_or(|link| link.stamp < self.links[square as usize].stamp)
        {
            self.cursor = square;
        }
    }

    /// Moves decided squares to the front, in the order that they had.
    pub fn promote(&mut self, squares: &mut [u32]) {
        squares.sort_unstable_by_key(|&square| self.links[square as usize].stamp);
        for &square in &*squares {
            let Link { earlier, later, .. } = self.links[square as usize];
            if earlier == NONE {
                continue;
            }
            if self.cursor == square {
                self.cursor = later;
            }
            self.links[earlier as usize].later = later;
            if let Some(link) = self.links.get_mut(later as usize) {
                link.earlier = earlier;
            }
            let front = &mut self.links[self.front as usize];
            front.earlier = square;
            self.links[square as usize] = Link { earlier: NONE, stamp: front.stamp + 1, later: self.front };
            self.front = square;
        }
    }
}
