; IR as a NaN-boxing JIT emits it: the width is the low half of a boxed word, the base is an
; integer, and the index is 32-bit overflow-intrinsic arithmetic without nsw, sign-extended.
; RUN: %opt -passes='print<orthant>' -orthant-only=kernel -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=MODEL
; RUN: %forced | %check_trace
; RUN: %forced --ssa | %check_trace
; MODEL: so that no index computation wraps
; MODEL: array base[*][{{width|boxed}}] of 8 bytes
; MODEL: write { S0[i0, i1] -> base[i0, i1] }
; CHECK: kernel: optimized
target triple = "x86_64-unknown-linux-gnu"

@format = private constant [9 x i8] c"%016llx\0A\00"
@boxed_width = global i64 -281474976710619 ; 0xFFFF0000_00000025

define void @kernel(i64 %boxed, i64 %address) noinline {
entry:
  %width = trunc i64 %boxed to i32
  %any = icmp sgt i32 %width, 0
  br label %row.head

row.head:
  %row = phi i32 [ 0, %entry ], [ %row.next, %row.latch ]
  br i1 %any, label %row.body, label %row.latch

row.body:
  %product = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %width, i32 %row)
  %start = extractvalue { i32, i1 } %product, 0
  br label %column.body

column.body:
  %column = phi i32 [ 0, %row.body ], [ %column.next, %column.body ]
  %sum = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %start, i32 %column)
  %index = extractvalue { i32, i1 } %sum, 0
  %base = inttoptr i64 %address to ptr
  %cell = getelementptr i64, ptr %base, i32 %index
  %mixed = xor i32 %row, %column
  %value = zext i32 %mixed to i64
  store i64 %value, ptr %cell
  %column.next = add i32 %column, 1
  %more.columns = icmp slt i32 %column.next, %width
  br i1 %more.columns, label %column.body, label %row.latch

row.latch:
  %row.next = add i32 %row, 1
  %more.rows = icmp slt i32 %row.next, 1000
  br i1 %more.rows, label %row.head, label %exit

exit:
  ret void
}

define i32 @main() {
entry:
  %data = call ptr @calloc(i64 37000, i64 8)
  %address = ptrtoint ptr %data to i64
  %boxed = load volatile i64, ptr @boxed_width
  call void @kernel(i64 %boxed, i64 %address)
  br label %fold

fold:
  %i = phi i64 [ 0, %entry ], [ %i.next, %fold ]
  %hash = phi i64 [ 1, %entry ], [ %hash.next, %fold ]
  %cell = getelementptr i64, ptr %data, i64 %i
  %value = load volatile i64, ptr %cell
  %mixed = xor i64 %hash, %value
  %hash.next = mul i64 %mixed, 1099511628211
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, 37000
  br i1 %more, label %fold, label %exit

exit:
  call i32 (ptr, ...) @printf(ptr @format, i64 %hash.next)
  ret i32 0
}

declare ptr @calloc(i64, i64)
declare i32 @printf(ptr, ...)
