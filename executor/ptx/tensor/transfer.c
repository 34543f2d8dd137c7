#include "executor/ptx/tensor/transfer.h"

void transfer_lines(Warp *warp, const Transfer *transfer, const uint64_t *addresses, uint8_t *matrix) {
  size_t size = transfer->line.size;
  synchronize_lanes(warp, ALL_LANES);
  for (unsigned line = 0; line < transfer->line_count; line++, matrix += size) {
    uint8_t *memory = access_lane(warp, &transfer->line, (int)line, addresses[line]);
    memcpy(transfer->line.writes ? memory : matrix, transfer->line.writes ? matrix : memory, size);
  }
  synchronize_lanes(warp, ALL_LANES);
}

void distribute_matrix(Warp *warp, const PtxOperand *registers, const Fragment *fragment, const uint8_t *matrix) {
  Row elements[MAX_FRAGMENT_ELEMENTS];
  size_t size = fragment->bits / 8;
  // A copy of fixed size is much faster, and write_fragment() drops the excess.
  for (unsigned element = 0; element < fragment->elements; element++) FOR_ALL_LANES(lane) {
      memcpy(&elements[element][lane], matrix + fragment_index(fragment, lane, element) * size, sizeof(uint64_t));
    }
  write_fragment(warp, registers, fragment, elements);
}

void collect_matrix(const Warp *warp, const PtxOperand *registers, const Fragment *fragment, uint8_t *matrix) {
  size_t size = fragment->bits / 8;
  for (unsigned element = 0; element < fragment->elements; element++) {
    Row bits;
    read_element(warp, registers, fragment, element, bits);
    FOR_ALL_LANES(lane) memcpy(matrix + fragment_index(fragment, lane, element) * size, &bits[lane], size);
  }
}
