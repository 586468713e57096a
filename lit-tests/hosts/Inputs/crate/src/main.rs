use std::hint::black_box;

#[inline(never)]
fn multiply(n: usize, a: &[f64], b: &[f64], c: &mut [f64]) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

/// With an argument, `b` is one cell too short.
fn main() {
    let (n, missing) = (black_box(200), std::env::args().count() - 1);
    let (a, b, mut c) = (vec![1.0; n * n], vec![2.0; n * n - missing], vec![0.0; n * n]);
    multiply(n, &a, &b, &mut c);
    println!("sum {}", c.iter().sum::<f64>());
}
