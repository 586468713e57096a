// One nest of each kind that the page and the export describe.

void product(int n, const double *A, const double *B, double *C) {
  for (int i = 0; i < n; i++) // </script></pre><img src=x onerror="alert(1)"> &amp; {{ 6*7 }}
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i * n + j] += A[i * n + k] * B[k * n + j];
}

// `floor` and `mod` are words of isl's.
void sweep(int floor, int mod, double A[][mod]) {
  for (int t = 0; t < floor; t++)
    for (int i = 1; i < mod - 1; i++)
      for (int j = 1; j < mod - 1; j++)
        A[i][j] = (A[i - 1][j] + A[i][j - 1] + A[i + 1][j] + A[i][j + 1]) / 4;
}

struct Image {
  int width, height;
  float *pixels;
};

void scan(struct Image *image, float *restrict row) {
  for (int x = 0; x < image->width; x++) {
    for (int y = 0; y < image->height; y++)
      row[y] = image->pixels[y * image->width + x] * 2;
    for (int y = 1; y < image->height; y++)
      if (row[y] > 0)
        image->pixels[y * image->width + x] = row[y - 1];
  }
}

void note(int) __asm__("<b>note</b>");
void noisy(int n, double *A) __asm__("<script>noisy</script>");
void noisy(int n, double *A) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      A[i * n + j] = j;
    note(i);
  }
}
