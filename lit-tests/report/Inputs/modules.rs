pub mod first {
    #[inline(never)]
    pub fn scale(n: usize, a: &mut [f64]) {
        for j in 0..n {
            for i in 0..n {
                a[i * n + j] *= 2.0;
            }
        }
    }
}

pub mod second {
    #[inline(never)]
    pub fn shift(n: usize, a: &mut [f64]) {
        for j in 0..n {
            for i in 0..n {
                a[i * n + j] += 1.0;
            }
        }
    }
}
