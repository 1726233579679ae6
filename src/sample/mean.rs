//! The weighted mean of independent estimates that are too large for a float, and its standard error.

/// With fewer estimates than this, once they are discounted for being uneven, their spread says too little of the error.
const FEWEST_EFFECTIVE: f64 = 20.0;

/// Sums over estimates z with weights w. Each z is in units of e to the power of `unit`.
#[derive(Clone, Default)]
pub(super) struct Mean {
    unit: Option<f64>,
    pub count: u64,
    /// The sums of w, w², wz, w²z and w²z².
    w: f64,
    ww: f64,
    wz: f64,
    wwz: f64,
    wwzz: f64,
    /// For each square, with f the share that an estimate gives it: the sums of wzf and w²z²f.
    squares: Vec<[f64; 2]>,
    /// The sum of w²z²f² over estimates and squares.
    squared_shares: f64,
}

impl Mean {
    /// Adds an estimate by its logarithm, or `None` for 0, and the share that it gives each square, if any.
    pub fn add(&mut self, weight: f64, log: Option<f64>, shares: &[f32]) {
        (self.count, self.w, self.ww) = (self.count + 1, self.w + weight, self.ww + weight * weight);
        let Some(log) = log else {
            return;
        };
        // The unit is the largest estimate so far.
        if self.unit.is_none_or(|unit| log > unit) {
            let shrink = self.unit.replace(log).map_or(0.0, |unit| libm::exp(unit - log));
            (self.wz, self.wwz) = (self.wz * shrink, self.wwz * shrink);
            (self.wwzz, self.squared_shares) =
                (self.wwzz * shrink * shrink, self.squared_shares * shrink * shrink);
            self.squares.iter_mut().for_each(|sums| *sums = [sums[0] * shrink, sums[1] * shrink * shrink]);
        }
        let wz = weight * libm::exp(log - self.unit.unwrap_or(log));
        (self.wz, self.wwz, self.wwzz) = (self.wz + wz, self.wwz + weight * wz, self.wwzz + wz * wz);
        self.squares.resize(shares.len(), [0.0; 2]);
        for (sums, share) in self.squares.iter_mut().zip(shares.iter().copied().map(f64::from)) {
            *sums = [sums[0] + wz * share, sums[1] + wz * wz * share];
            self.squared_shares += wz * wz * share * share;
        }
    }

    /// The logarithm of the mean, or `None` while that is 0.
    pub fn log(&self) -> Option<f64> {
        self.unit.map(|unit| unit + libm::log(self.wz / self.w))
    }

    /// The effective sample size: how many even estimates these are worth.
    pub fn effective(&self) -> f64 {
        if self.unit.is_some() { self.wz * self.wz / self.wwzz } else { 0.0 }
    }

    /// The relative standard error, or `None` if the estimates are too few or too uneven to give one.
    pub fn error(&self) -> Option<f64> {
        let mean = self.wz / self.w;
        self.root(self.wwzz - 2.0 * mean * self.wwz + mean * mean * self.ww)
    }

    /// A relative standard error, from a sum of weighted squared deviations.
    fn root(&self, deviations: f64) -> Option<f64> {
        let effective = self.effective();
        (effective >= FEWEST_EFFECTIVE)
            .then(|| (deviations.max(0.0) * effective / (effective - 1.0)).sqrt() / self.wz)
    }

    pub fn shares(&self) -> impl Iterator<Item = f64> {
        self.squares.iter().map(|sums| sums[0] / self.wz)
    }

    /// The shares' standard errors over the shares, each as a root mean square.
    pub fn error_of_shares(&self) -> Option<f64> {
        let squared: f64 = self.shares().map(|share| share * share).sum();
        let crossed: f64 = self.shares().zip(&self.squares).map(|(share, sums)| share * sums[1]).sum();
        self.root((self.squared_shares - 2.0 * crossed + squared * self.wwzz) / squared)
            .filter(|_| squared > 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::Mean;

    #[test]
    fn the_mean_and_its_error_are_those_of_the_textbook() {
        let values: Vec<f64> = (0..100).map(|i| f64::from(i * 37 % 100)).collect();
        let mut mean = Mean::default();
        values.iter().for_each(|value| mean.add(1.0, (*value > 0.0).then(|| 5000.0 + value.ln()), &[]));
        let error = (values.iter().map(|value| (value - 49.5).powi(2)).sum::<f64>() / 9900.0).sqrt() / 49.5;
        assert!((mean.log().unwrap() - 5000.0 - 49.5f64.ln()).abs() < 1e-9);
        assert!((mean.error().unwrap() / error - 1.0).abs() < 0.01);
        mean.add(1.0, Some(5020.0), &[]);
        assert_eq!(mean.error(), None);
    }
}
