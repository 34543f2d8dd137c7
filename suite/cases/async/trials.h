// The trials that the asynchronous families share. The kernels' side of each is in kernels/async/.
#pragma once

#include "kernels/async/spellings.def"
#include "suite/cases/case.h"
#include "suite/reference/atomic.h"

// copy.cuh: each stage comes out with its threads' words in reverse order.
typedef struct {
  size_t word_bytes, stages;
  enum { SOURCE_whole, SOURCE_sized, SOURCE_ignorable } source;
  size_t zeroed_bytes; // at the end of a whole source
} Mirror;
void prepare_mirror(Trial *, const void *parameters);
#define MIRROR(...) prepare_mirror, &(const Mirror){__VA_ARGS__}, 1

// mbarrier.cuh: what each thread does to the barrier.
typedef struct {
  unsigned arrivals, drops, bytes;
} Counting;
void prepare_counting(Trial *, const void *parameters);
void prepare_lifetime(Trial *, const void *unused);
#define COUNTING(...) prepare_counting, &(const Counting){__VA_ARGS__}, 1

// mailbox.cuh. On a ring each block sends to the next; on the other routes block 0 sends.
typedef enum { VIA_global, VIA_cta, VIA_cluster, VIA_multicast, VIA_ring } Route;
// A store looks the same however many threads issue it. So in this trial there is only the thread that should.
enum { LONE_THREAD_TRIAL = 1 };
// Launches one cluster, and returns how many blocks it has.
unsigned launch_route(Trial *, Route);
bool receives(Route, unsigned block);
void add_delivery(Trial *, Route, size_t mailbox_bytes, size_t awaited_bytes);

// The kernel takes (in, out, delivery), and combines `bytes` of the input with each receiver's share of the output.
typedef struct {
  Route route;
  size_t bytes;
  Type type;
  AtomicOperation operation;
} Transfer;
void prepare_transfer(Trial *, const void *parameters);
#define TRANSFER(...) prepare_transfer, &(const Transfer){__VA_ARGS__}, 1
#define GLOBAL_TRANSFER(...) prepare_transfer, &(const Transfer){VIA_global, __VA_ARGS__}, LONE_THREAD_TRIAL + 1

// Integers with edges, or floats on which every reduction is defined.
void fill_operands(Trial *, Buffer *);
