; A PHI of two copies of one value is that value: the read and the write are one cell apart, not anywhere.
; RUN: %opt -passes='print<orthant>' -disable-output %s 2>&1 | FileCheck %s
; CHECK: read { S0[i0] -> A[-1 + i0] }
; CHECK: write { S0[i0] -> A[i0] }
define void @kernel(ptr %A, i64 %n, i1 %flag) {
entry:
  br i1 %flag, label %left, label %right
left:
  %one = add i64 %n, -1
  br label %join
right:
  %other = sub i64 %n, 1
  br label %join
join:
  %before = phi i64 [ %one, %left ], [ %other, %right ]
  br label %loop
loop:
  %i = phi i64 [ 0, %join ], [ %next, %loop ]
  %from = add i64 %before, %i
  %to = add i64 %n, %i
  %source = getelementptr double, ptr %A, i64 %from
  %target = getelementptr double, ptr %A, i64 %to
  %value = load double, ptr %source
  store double %value, ptr %target
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, 100
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
