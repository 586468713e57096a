; Both stores see one `freeze` of each element of X, although they end up in different loops.
; RUN: %opt -passes=orthant -S %s | FileCheck %s
; RUN: %same_output %s %S/Inputs/freeze_main.c | FileCheck %s --check-prefix=RAN
; One is in the original loops and one in the new ones.
; CHECK-COUNT-2: freeze i32
; CHECK-NOT: freeze i32
; RAN: kernel: optimized
target triple = "x86_64-pc-linux-gnu"
define void @kernel(i64 %n, ptr noalias %A, ptr noalias %B, ptr noalias %X) {
entry:
  br label %outer
outer:
  %j = phi i64 [ 0, %entry ], [ %j1, %latch ]
  %px = getelementptr inbounds i32, ptr %X, i64 %j
  %x = load i32, ptr %px
  %f = freeze i32 %x
  %a = add i32 %f, 1
  %pa = getelementptr inbounds i32, ptr %A, i64 %j
  store i32 %a, ptr %pa
  br label %inner
inner:
  %i = phi i64 [ 0, %outer ], [ %i1, %inner ]
  %r = mul nsw i64 %i, %n
  %k = add nsw i64 %r, %j
  %pb = getelementptr inbounds i32, ptr %B, i64 %k
  %b = add i32 %f, 2
  store i32 %b, ptr %pb
  %i1 = add nsw i64 %i, 1
  %c = icmp slt i64 %i1, %n
  br i1 %c, label %inner, label %latch
latch:
  %j1 = add nsw i64 %j, 1
  %d = icmp slt i64 %j1, %n
  br i1 %d, label %outer, label %exit
exit:
  ret void
}
