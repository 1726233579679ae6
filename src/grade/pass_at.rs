/// The chance that at least one of `k` answers is right, estimated from `right` right ones among `answers`. This is the
/// unbiased estimator of Chen and others (2021), 1 - C(answers - right, k) / C(answers, k). It is `None` if there are
/// fewer than `k` answers, or more right ones than answers.
///
/// ```
/// assert_eq!(nqueens::pass_at(2, 1, 4), Some(0.5));
/// ```
pub fn pass_at(k: u64, right: u64, answers: u64) -> Option<f64> {
    let wrong = answers.checked_sub(right).filter(|_| k <= answers)?;
    if wrong < k {
        return Some(1.0);
    }
    let all_wrong: f64 = (0..k).map(|drawn| (wrong - drawn) as f64 / (answers - drawn) as f64).product();
    Some(1.0 - all_wrong)
}
