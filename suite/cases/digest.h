// A 64-bit digest, for seeds and for the files under expected/. Verdicts compare elements, not digests.
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t digest_word(uint64_t digest, uint64_t word) {
  uint64_t mixed = (digest ^ word) + UINT64_C(0x9e3779b97f4a7c15);
  mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
  return mixed ^ mixed >> 31;
}

static inline uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) digest = digest_word(digest, ((const uint8_t *)bytes)[i]);
  return digest;
}
