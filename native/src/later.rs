//! Work that JavaScript gets a promise of.

use crate::thrown;
use napi::bindgen_prelude::{AsyncTask, ToNapiValue, TypeName};
use napi::{Env, Result};

type Work<T> = Box<dyn FnOnce() -> std::result::Result<T, String> + Send>;

pub struct Later<T>(Option<Work<T>>);

/// Does `work` on another thread. A failure or a panic rejects the promise.
pub fn later<T: Send + ToNapiValue + TypeName + 'static>(
    work: impl FnOnce() -> std::result::Result<T, String> + Send + 'static,
) -> AsyncTask<Later<T>> {
    AsyncTask::new(Later(Some(Box::new(work))))
}

impl<T: Send + ToNapiValue + TypeName + 'static> napi::Task for Later<T> {
    type Output = T;
    type JsValue = T;

    fn compute(&mut self) -> Result<T> {
        thrown(|| self.0.take().ok_or("it has been done")?())
    }

    fn resolve(&mut self, _env: Env, output: T) -> Result<T> {
        Ok(output)
    }
}
