//! The middle stages on stored cases, without LLVM. `UPDATE_EXPECT=1` rewrites the expected output.

mod support;

use expect_test::expect_file;
use orthant_core::isl::Context;
use orthant_core::plan::Plan;
use orthant_core::replay::{self, Case, Stage};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::process::Command;
use support::{path, read, show};

const CASES: [&str; 5] = ["columns", "product", "seidel", "skips_zeros", "transposed"];

fn expect_of_all(stage: Stage, extension: &str) {
    for case in CASES {
        expect_file![path(case, extension)].assert_eq(&show(case, stage));
    }
}

#[test]
fn storage() {
    expect_of_all(Stage::Storage, "storage");
}

#[test]
fn dependences() {
    expect_of_all(Stage::Dependences, "dependences");
}

#[test]
fn search() {
    expect_of_all(Stage::Search, "search");
}

#[test]
fn steps() {
    expect_file![path("transposed", "steps")].assert_eq(&show("transposed", Stage::Steps));
}

fn reprinted<T: Serialize + DeserializeOwned>(text: &str) -> String {
    let _context = Context::new(u64::MAX);
    replay::print(&replay::parse::<T>(text).unwrap()).unwrap()
}

/// isl may put a set's constraints in another order as it reads them, but only once.
#[test]
fn a_model_prints_and_parses_back() {
    for case in CASES {
        let text = reprinted::<Case>(&read(case));
        assert_eq!(reprinted::<Case>(&text), text);
        assert_eq!(replay::show(&text, Stage::Search), Ok(show(case, Stage::Search)));
    }
}

#[test]
fn plans_print_and_parse_back() {
    for case in CASES {
        let text = reprinted::<Vec<Plan>>(&show(case, Stage::Plans));
        assert_eq!(reprinted::<Vec<Plan>>(&text), text);
        let count = show(case, Stage::Search).lines().count();
        assert_eq!(replay::verify(&read(case), &text), Ok(format!("{count} verified\n")));
    }
}

#[test]
fn a_spent_budget_is_reported_as_that() {
    let case = read("product").replace("budget=4000000", "budget=2000");
    assert!(replay::show(&case, Stage::Search).unwrap_err().contains("operation budget"));
}

#[test]
fn the_command_prints_a_stage_or_says_what_is_wrong() {
    let run = |stage: &str, extension: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_orthant-replay"));
        let output = command.arg(stage).arg(path("transposed", extension)).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    };
    assert_eq!(run("search", "ron"), Ok(show("transposed", Stage::Search)));
    assert!(run("serch", "ron").unwrap_err().starts_with("usage: "));
    assert!(run("search", "absent").unwrap_err().contains("transposed.absent"));
    assert!(run("search", "c").unwrap_err().starts_with("1:"), "the place of the syntax error");
}
