; llvm.loop.disable_nonforced keeps a loop as it is; another hint does not.
; RUN: %opt -passes='orthant<force>' -pass-remarks-missed=orthant -S %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=orthant.finished
; RUN: sed 's/loop.disable_nonforced/loop.mustprogress/' %s | %opt -passes='orthant<force>' -S \
; RUN:   | grep orthant.finished
; CHECK: left as is: a loop pragma

define void @kernel(ptr %A) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i64, ptr %A, i64 %i
  store i64 %i, ptr %cell
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %exit, !llvm.loop !0

exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.disable_nonforced"}
