//! Runs Orthant's core on a file that the option `dump` has written.

use orthant_core::replay::{self, Stage};
use std::process::ExitCode;

const USAGE: &str = "usage: orthant-replay storage|dependences|search|plans|steps CASE
       orthant-replay verify CASE PLANS";

fn run(arguments: &[String]) -> Result<String, String> {
    let read = |path| std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"));
    match arguments {
        [command, case, plans] if command == "verify" => {
            replay::verify(&read(case)?, &read(plans)?)
        }
        [command, case] => {
            let (_, stage) =
                Stage::ALL.into_iter().find(|(name, _)| name == command).ok_or(USAGE)?;
            replay::show(&read(case)?, stage)
        }
        _ => Err(USAGE.into()),
    }
}

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("ORTHANT_LOG", "off")).init();
    match run(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(text) => print!("{text}"),
        Err(problem) => {
            eprintln!("{problem}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
