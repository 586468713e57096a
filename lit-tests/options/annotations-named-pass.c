// The named pass reads annotations itself, and says nothing about what they rule out.
// RUN: %frontend %s > %t.ll
// DEFINE: %{remarks} = %opt -pass-remarks=orthant -pass-remarks-missed=orthant -disable-output %t.ll
// RUN: %{remarks} -passes='mem2reg,orthant<force>' 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,ALL --implicit-check-not=remark
// RUN: %{remarks} -passes='mem2reg,orthant<force;marked-only>' 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark

// In a pipeline that inlines, `orthant-mark` has to come first.
// DEFINE: %{rest} = cgscc(inline),function(orthant<force;only=caller>)
// RUN: %{remarks} -passes='function(mem2reg),%{rest}' 2>&1 | grep remark | count 1
// RUN: %{remarks} -passes='function(mem2reg,orthant-mark),%{rest}' 2>&1 | count 0

void plain(int n, double *A) {
  // ALL: remark: {{.*}}:[[#@LINE+1]]:
  for (int i = 0; i < n; i++)
    A[i] += 1;
}

__attribute__((annotate("orthant.on"))) void on(int n, double *A) {
  // CHECK: remark: {{.*}}:[[#@LINE+1]]:
  for (int i = 0; i < n; i++)
    A[i] += 1;
}

__attribute__((annotate("orthant.off"))) void off(int n, double *A) {
  for (int i = 0; i < n; i++)
    A[i] += 1;
}

void caller(int n, double *A) { off(n, A); }
