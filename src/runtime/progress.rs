//! Tells the caller how far a long call has got.

use std::panic::RefUnwindSafe;
use std::sync::Arc;

#[derive(Clone, Default)]
pub(crate) struct Progress(pub Option<Arc<dyn Fn(f64) + Send + Sync + RefUnwindSafe>>);

impl Progress {
    pub fn tell(&self, share: f64) {
        self.0.iter().for_each(|listener| listener(share.clamp(0.0, 1.0)));
    }
}
