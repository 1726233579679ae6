//! Environment variables. They affect speed, and never correctness.

use crate::simd::Backend;

/// The best instruction set, or the portable one if `NQUEENS_SIMD` is `off`.
pub(crate) fn backend() -> Backend {
    let off = std::env::var_os("NQUEENS_SIMD").is_some_and(|value| value.eq_ignore_ascii_case("off"));
    if off { Backend::PORTABLE } else { Backend::best() }
}

/// Always true, except in the build with which `scripts/ablation.py` measures each engine's benefit.
/// There `NQUEENS_WITHOUT` names one to switch off.
#[inline(always)]
pub(crate) fn is_on(mechanism: &str) -> bool {
    static WITHOUT: std::sync::LazyLock<String> =
        std::sync::LazyLock::new(|| std::env::var("NQUEENS_WITHOUT").unwrap_or_default());
    !cfg!(ablation) || *WITHOUT != mechanism
}
