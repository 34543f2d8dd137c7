// The asynchronous instructions. operation.h says how they are modelled.
#include "executor/ptx/async/operation.h"

const Opcode async_opcodes[] = {
    {"cp", decode_copy, NULL},
    {"cp", decode_copy_arrive, NULL},
    {"cp", decode_commit_group, NULL},
    {"cp", decode_wait_group, NULL},
    {"cp", decode_bulk_copy, NULL},
    {"cp", decode_tensor_copy, NULL},
    {"st", decode_async_store, NULL},
    {"red", decode_async_store, REDUCTION_NAMES},
    {"mbarrier", decode_mbarrier_init, NULL},
    {"mbarrier", decode_mbarrier_arrive, NULL},
    {"mbarrier", decode_mbarrier_transactions, NULL},
    {"mbarrier", decode_mbarrier_wait, NULL},
    {"mbarrier", decode_mbarrier_pending_count, NULL},
    {"tensormap", decode_tensor_map_replace, NULL},
    {"tensormap", decode_tensor_map_copy, NULL},
    {"wgmma", decode_wgmma, NULL},
    {"wgmma", decode_wgmma_control, NULL},
    {0},
};
