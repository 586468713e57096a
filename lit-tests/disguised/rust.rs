// Rust as people write it. Each kernel is called as usual, and then so that its guard fails.
// REQUIRES: rustc
// DEFINE: %{rustc} = env RUSTC_BOOTSTRAP=1 rustc --edition=2021 -Copt-level=3 -Ccodegen-units=1 %s
// RUN: %{rustc} -o %t.plain && %t.plain > %t.expected
// RUN: ORTHANT_OPTIONS='force;trace;only=inclusive+rows+push+dead_check' %{rustc} -o %t.ours \
// RUN:   -Zllvm-plugins=%plugin -Cremark=orthant -Cdebuginfo=1 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %t.ours 2> %t.trace | diff %t.expected -
// RUN: uniq %t.trace | FileCheck %s
// REMARK-COUNT-3: orthant (success): {{.*}}vectorized
// CHECK: inclusive: optimized
// CHECK-NEXT: inclusive: original
// CHECK-NEXT: rows: optimized
// CHECK-NEXT: rows: original
// CHECK-NEXT: push: optimized
// CHECK-NEXT: push: original
// CHECK: dead_check: optimized
// CHECK-NEXT: dead_check: original
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[inline(never)]
#[no_mangle]
fn inclusive(n: usize, a: &[f64], b: &[f64], c: &mut [f64]) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..=i {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

#[inline(never)]
#[no_mangle]
fn rows(n: usize, a: &[Vec<f64>], b: &[Vec<f64>], c: &mut [Vec<f64>]) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i][j] += a[i][k] * b[k][j];
            }
        }
    }
}

#[inline(never)]
#[no_mangle]
fn push(n: usize, room: usize, a: &[f64], b: &[f64]) -> Vec<f64> {
    let mut c = Vec::with_capacity(room);
    for i in 0..n {
        for j in 0..n {
            let mut sum = 0.0;
            for k in 0..n {
                sum += a[i * n + k] * b[k * n + j];
            }
            c.push(sum);
        }
    }
    c
}

#[inline(never)]
#[no_mangle]
fn dead_check(n: usize, from: usize, old: &[f64], c: &mut [f64]) {
    for j in 0..n {
        for i in 0..n {
            c[i * n + j] *= 0.5;
            if i >= from {
                c[i * n + j] -= old[(i - from) * n + j];
            }
        }
    }
}

fn panics(call: impl FnOnce()) {
    assert!(catch_unwind(AssertUnwindSafe(call)).is_err());
}

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    let n = black_box(37);
    let a: Vec<f64> = (0..n * n).map(|k| (k * 37 % 101) as f64 / 7.0).collect();
    let mut c = a.clone();
    inclusive(n, &a, &a, &mut c);
    panics(|| inclusive(n, &a, &a[1..], &mut c));

    let table: Vec<Vec<f64>> = a.chunks(n).map(Vec::from).collect();
    let (mut ragged, mut sums) = (table.clone(), table.clone());
    ragged[20].pop();
    rows(n, &table, &table, &mut sums);
    panics(|| rows(n, &table, &ragged, &mut sums));

    println!("{sums:?} {:?} {:?}", push(n, n * n, &a, &a), push(n, n * n - 1, &a, &a));

    dead_check(n, n, &[], &mut c);
    panics(|| dead_check(n, n - 1, &[], &mut c));
    println!("{c:?}");
}
