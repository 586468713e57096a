// A program without libc links, and gets the same product.
// REQUIRES: rustc
// DEFINE: %{rustc} = env RUSTC_BOOTSTRAP=1 rustc --edition=2021 -Copt-level=3 -Cpanic=abort -Clink-arg=-nostartfiles %s
// RUN: %{rustc} -o %t.plain
// RUN: %{rustc} -o %t.ours -Zllvm-plugins=%plugin -Cremark=orthant -Cdebuginfo=1 -Ccodegen-units=1 2>&1 | FileCheck %s
// RUN: %t.plain && %t.ours
// CHECK: orthant (success): {{.*}}vectorized
#![no_std]
#![no_main]
#[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
type M = [[f32; 300]; 300];
static mut A: M = [[0.; 300]; 300];
static mut C: M = [[0.; 300]; 300];
#[inline(never)]
fn kernel(a: &M, c: &mut M) {
    for i in 0..300 { for j in 0..300 { for k in 0..300 { c[i][j] += a[i][k] * a[k][j]; } } }
}
extern "C" fn start() -> ! {
    unsafe {
        for i in 0..300 { for j in 0..300 { A[i][j] = 2.; } }
        kernel(core::hint::black_box(&*&raw const A), core::hint::black_box(&mut *&raw mut C));
        let wrong = (C[0][0] != 1200. || C[299][299] != 1200.) as usize;
        core::arch::asm!("syscall", in("rax") 60, in("rdi") wrong, options(noreturn))
    }
}
core::arch::global_asm!(".globl _start", "_start: call {}", sym start);
