; `samesign ult`, umin and umax shape the domain: 3 <= i < min(n, 40).
; REQUIRES: llvm-20+
; RUN: %opt -passes='print<orthant>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=MODEL
; RUN: %opt -passes='orthant<force;trace>' %s | lli 2>&1 | %check_trace
; MODEL: S0[i0] : 3 <= i0 <= 39 and i0 < n }
; CHECK-COUNT-2: kernel: optimized
target triple = "x86_64-unknown-linux-gnu"

define void @kernel(ptr %A, i64 %n) {
entry:
  %end = call i64 @llvm.umin.i64(i64 %n, i64 40)
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %more = icmp samesign ult i64 %i, %end
  br i1 %more, label %body, label %exit
body:
  %clamped = call i64 @llvm.umax.i64(i64 %i, i64 3)
  %same = icmp eq i64 %clamped, %i
  br i1 %same, label %count, label %latch
count:
  %old = load i32, ptr %A
  %new = sub i32 %old, 1
  store i32 %new, ptr %A
  br label %latch
latch:
  %next = add i64 %i, 1
  br label %head
exit:
  ret void
}

define i32 @main() {
  %A = alloca i32
  store i32 44, ptr %A
  call void @kernel(ptr %A, i64 10)
  call void @kernel(ptr %A, i64 99)
  %left = load i32, ptr %A
  ret i32 %left
}
