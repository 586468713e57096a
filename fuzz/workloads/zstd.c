// Compresses generated text at every level, with and without a trained dictionary, and prints a
// hash of each frame. Fails unless each frame gives the text back.
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <zdict.h>
#include <zstd.h>

enum { SAMPLES = 1024, SAMPLE_BYTES = 512, BYTES = SAMPLES * SAMPLE_BYTES };
static char text[BYTES], frame[2 * BYTES], restored[BYTES], dictionary[1 << 14];

// Runs of skewed random letters, between copies of earlier text.
static void write_text(void) {
  uint64_t state = 1;
  for (size_t at = 0; at < BYTES;) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    size_t distance = 1 + (state >> 20) % 9000, length = (state >> 40) % 24;
    if (state >> 62 || distance > at)
      text[at++] = 'a' + (state >> 24) % 7 * ((state >> 44) % 5);
    else
      for (; length-- && at < BYTES; at++)
        text[at] = text[at - distance];
  }
}

static int round_trip(int level, size_t known) {
  ZSTD_CCtx *packer = ZSTD_createCCtx();
  ZSTD_DCtx *unpacker = ZSTD_createDCtx();
  size_t size =
      ZSTD_compress_usingDict(packer, frame, sizeof frame, text, BYTES, dictionary, known, level);
  if (ZSTD_isError(size))
    return 0;
  size_t back =
      ZSTD_decompress_usingDict(unpacker, restored, BYTES, frame, size, dictionary, known);
  ZSTD_freeCCtx(packer), ZSTD_freeDCtx(unpacker);
  uint32_t hash = 0;
  for (size_t at = 0; at < size; at++)
    hash = hash * 31 + (unsigned char)frame[at];
  printf("level %d, dictionary %zu: %zu bytes, %08x\n", level, known, size, hash);
  return back == BYTES && !memcmp(text, restored, BYTES);
}

int main(void) {
  size_t sizes[SAMPLES];
  for (int sample = 0; sample < SAMPLES; sample++)
    sizes[sample] = SAMPLE_BYTES;
  write_text();
  size_t trained = ZDICT_trainFromBuffer(dictionary, sizeof dictionary, text, sizes, SAMPLES);
  int works = !ZDICT_isError(trained);
  for (int level = -3; works && level <= ZSTD_maxCLevel(); level++)
    works = round_trip(level, 0) && round_trip(level, trained);
  return !works;
}
