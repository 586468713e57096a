pub mod first {
    pub fn scale(n: usize, a: &mut [f64]) {
        for j in 0..n {
            for i in 0..n {
                a[i * n + j] *= 2.0;
            }
        }
    }
}

pub mod second {
    pub fn shift(n: usize, a: &mut [f64]) {
        for j in 0..n {
            for i in 0..n {
                a[i * n + j] += 1.0;
            }
        }
    }
}
