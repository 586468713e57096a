//! The options from all three sources. Pass parameters beat `-mllvm` flags, which beat the environment.

use orthant_core::options::{Choose, Options};
use std::sync::{Mutex, PoisonError};

static FLAGS: Mutex<Vec<(String, String)>> = Mutex::new(Vec::new());

pub fn set_flag(name: String, value: String) {
    FLAGS.lock().unwrap_or_else(PoisonError::into_inner).push((name, value));
}

pub fn options(parameters: &str) -> Result<Options, String> {
    let mut options = Options::default();
    let environment = std::env::var_os("ORTHANT_OPTIONS").unwrap_or_default();
    options
        .parse(&environment.to_string_lossy())
        .map_err(|problem| format!("ORTHANT_OPTIONS: {problem}"))?;
    for (name, value) in FLAGS.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        options.set(name, value.trim()).map_err(|problem| format!("-orthant-{name}: {problem}"))?;
    }
    options.parse(parameters).map_err(|problem| format!("orthant<{parameters}>: {problem}"))?;
    if std::env::var_os("ORTHANT_ROTATE_VERSIONS").is_some() {
        options.choose = Choose::Rotate;
    }
    options.lanes_first = std::env::var_os("ORTHANT_LANES_FIRST").is_some();
    Ok(options)
}

/// Nothing is printed unless `ORTHANT_LOG` asks for it, not even for a panic.
pub fn start_logging() {
    _ = env_logger::Builder::from_env(env_logger::Env::new().filter_or("ORTHANT_LOG", "off"))
        .try_init();
    std::panic::set_hook(Box::new(|panic| log::error!("{panic}")));
}
