// The optimization record has each change and each check as a field; the message has fewer checks.
// RUN: %clang -O2 -g -Rpass=orthant -fsave-optimization-record -foptimization-record-passes=orthant \
// RUN:   -foptimization-record-file=%t.yaml -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=MESSAGE
// RUN: FileCheck %s < %t.yaml
// MESSAGE: ; runs if the sizes are large enough and {{.*}} do not overlap where written [-Rpass

// CHECK: --- !Passed
// CHECK: Name: Optimized
// CHECK: Function: product
// CHECK: - Change: {{.*}}packed ''B''
// CHECK: - Condition: the sizes are large enough
// CHECK: - Check: {{.*}}subscripts of ''C'' stay in their rows
// CHECK: - HeapBytes: {{'?[0-9]+}}
// CHECK: - EstimatedSpeedup: '{{[0-9.]+}}'
void product(int n, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}

// CHECK: --- !Missed
// CHECK: Name: Unsupported
// CHECK: Line: [[@LINE+5]],
// CHECK: - Reason: {{.*}}a volatile access
void poll(int n, double *A, volatile double *port) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      A[i * n + j] = *port;
}
