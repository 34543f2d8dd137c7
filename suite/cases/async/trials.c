// Data is random, so that any byte that goes astray shows.
#include "suite/cases/async/trials.h"

#include "kernels/async/mbarrier.def"

static size_t kept_bytes(const Mirror *mirror, size_t thread) {
  if (mirror->source == SOURCE_sized) return thread % (mirror->word_bytes + 1);
  if (mirror->source == SOURCE_ignorable && thread % 3 == 0) return 0;
  return mirror->word_bytes - mirror->zeroed_bytes;
}

void prepare_mirror(Trial *trial, const void *parameters) {
  const Mirror *mirror = parameters;
  size_t size = mirror->word_bytes, count = mirror->stages * BLOCK_THREADS * size;
  launch_threads(trial, BLOCK_THREADS);
  Buffer *in = add_buffer(trial, "in", ROLE_INPUT, TYPE_u8, count);
  Buffer *kept = add_buffer(trial, "kept", ROLE_INPUT, TYPE_u32, BLOCK_THREADS);
  Buffer *out = add_buffer(trial, "out", ROLE_OUTPUT, TYPE_u8, count);
  for (size_t thread = 0; thread < BLOCK_THREADS; thread++) set_bits(kept, thread, kept_bytes(mirror, thread) + BIAS);
  for (size_t i = 0; i < count; i++) {
    size_t word = i / size, thread = word % BLOCK_THREADS, mirrored = word - thread + (BLOCK_THREADS - 1 - thread);
    set_bits(in, i, random_between(&trial->random, 1, UINT8_MAX));
    expect_bits(out, mirrored * size + i % size, i % size < kept_bytes(mirror, thread) ? get_bits(in, i) : 0);
  }
}

static void add_counts(Trial *trial, unsigned expected, unsigned first, unsigned second) {
  set_bits(add_buffer(trial, "expected", ROLE_VALUE, TYPE_u32, 1), 0, expected + BIAS);
  Buffer *counts = add_buffer(trial, "counts", ROLE_OUTPUT, TYPE_u32, 2);
  expect_bits(counts, 0, first);
  expect_bits(counts, 1, second);
}

void prepare_counting(Trial *trial, const void *parameters) {
  const Counting *each = parameters;
  launch_threads(trial, BLOCK_THREADS);
  unsigned remaining = BLOCK_THREADS * each->arrivals + LAST_ARRIVALS;
  add_counts(trial, remaining + BLOCK_THREADS * each->drops,
             each->bytes ? BLOCK_THREADS * each->bytes / BYTES_A_STEP : LAST_ARRIVALS, remaining);
}

void prepare_lifetime(Trial *trial, const void *unused) {
  (void)unused;
  launch_threads(trial, 1);
  unsigned expected = random_between(&trial->random, 2, 1000);
  add_counts(trial, expected, expected, LAST_ARRIVALS);
}

static const struct {
  unsigned blocks, receivers;
} routes[] = {[VIA_global] = {1, 0x1},
              [VIA_cta] = {1, 0x1},
              [VIA_cluster] = {2, 0x2},
              [VIA_multicast] = {4, 0xd},
              [VIA_ring] = {3, 0x7}};

unsigned launch_route(Trial *trial, Route route) {
  launch_threads(trial, route == VIA_global && trial->index == LONE_THREAD_TRIAL ? 1 : BLOCK_THREADS);
  trial->grid.x = routes[route].blocks;
  if (route != VIA_global) trial->cluster = trial->grid;
  return trial->grid.x;
}

bool receives(Route route, unsigned block) { return routes[route].receivers >> block & 1; }

void add_delivery(Trial *trial, Route route, size_t mailbox_bytes, size_t awaited_bytes) {
  Buffer *delivery = add_buffer(trial, "delivery", ROLE_INPUT, TYPE_u32, 3);
  set_bits(delivery, 0, mailbox_bytes / 16 + BIAS);
  set_bits(delivery, 1, awaited_bytes + BIAS);
  set_bits(delivery, 2, routes[route].receivers + BIAS);
}

// The 16-bit types keep subnormals; the manual lets f32 flush them.
static uint64_t random_operand(Trial *trial, Type type) {
  if (!is_float(type)) return random_or_edge(&trial->random, type);
  if (type_info[type].bits == 16 && !trial->conditions.fast_math && !random_below(&trial->random, 4))
    return random_between(&trial->random, 1, (1 << type_info[type].fraction_bits) - 1);
  // As f16 these bits would be a NaN, which is all that tells the two types' minimum and maximum apart.
  if (type == TYPE_bf16 && !random_below(&trial->random, 8)) return random_float(&trial->random, type, 122, 124);
  return random_float(&trial->random, type, -4, 4);
}

void fill_operands(Trial *trial, Buffer *buffer) {
  for (size_t i = 0; i < buffer->count; i++) set_bits(buffer, i, random_operand(trial, buffer->type));
}

void prepare_transfer(Trial *trial, const void *parameters) {
  const Transfer *transfer = parameters;
  size_t blocks = launch_route(trial, transfer->route), senders = transfer->route == VIA_ring ? blocks : 1;
  size_t count = transfer->bytes / storage_bytes(transfer->type, 1);
  Buffer *in = add_buffer(trial, "in", ROLE_INPUT, transfer->type, senders * count);
  Buffer *out = add_buffer(trial, "out", ROLE_OUTPUT, transfer->type, blocks * count);
  add_delivery(trial, transfer->route, transfer->bytes, transfer->bytes);
  fill_operands(trial, in);
  fill_operands(trial, out);
  for (size_t i = 0; i < out->count; i++) {
    if (!receives(transfer->route, i / count)) continue;
    size_t from = (i + in->count - count) % in->count;
    if (i % 7 == 0) set_bits(out, i, get_bits(in, from)); // where inc and dec wrap
    expect_bits(out, i, atomic_result(transfer->operation, transfer->type, get_bits(out, i), get_bits(in, from), 0));
  }
}
