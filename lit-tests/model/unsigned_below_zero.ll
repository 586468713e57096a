; Nothing is below 0, so a loop that continues on `ult x, 0` has one iteration.
; RUN: %opt -passes='print<orthant>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=MODEL
; RUN: %opt -passes='orthant<force;trace>' %s | lli 2>&1 | %check_trace
; MODEL-NOT: assumed
; MODEL: statement { S0[0] }
; CHECK: kernel: optimized
target triple = "x86_64-unknown-linux-gnu"

define void @kernel(ptr %A, i64 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr %A
  %new = sub i32 %old, 1
  store i32 %new, ptr %A
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define i32 @main() {
  %A = alloca i32
  store i32 1, ptr %A
  call void @kernel(ptr %A, i64 5)
  %left = load i32, ptr %A
  ret i32 %left
}
