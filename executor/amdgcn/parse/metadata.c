// The code object's metadata tells the runtime where each argument goes. LLVM prints this YAML in one fixed way: a
// key a line, sorted, with a kernel's keys at one column and an argument's at another.
#include "executor/amdgcn/module.h"
#include "executor/amdgcn/parse/text.h"

#include <stdlib.h>

enum { KERNEL_COLUMN = 4, ARGUMENT_COLUMN = 8 };

static void read_argument_key(Kernel *pending, const char *key, bool starts_item) {
  if (starts_item || !pending->arguments.count) PUSH(pending->arguments, (KernelArgument){.kind = ""});
  KernelArgument *argument = &pending->arguments.items[pending->arguments.count - 1];
  if (skip_prefix(&key, ".offset:"))
    argument->offset = strtoull(key, NULL, 10);
  else if (skip_prefix(&key, ".size:"))
    argument->size = strtoull(key, NULL, 10);
  else if (skip_prefix(&key, ".value_kind:"))
    argument->kind = key + blank_length(key);
}

// The name sorts after the other keys that matter.
static void read_kernel_key(GcnModule *module, Kernel *pending, const char *key) {
  if (skip_prefix(&key, ".max_flat_workgroup_size:")) pending->max_threads = strtoull(key, NULL, 10);
  if (!skip_prefix(&key, ".name:")) return;
  Kernel *kernel = gcn_kernel(module, key + blank_length(key));
  free(kernel->arguments.items);
  kernel->arguments = pending->arguments;
  kernel->max_threads = pending->max_threads;
  *pending = (Kernel){0};
}

uint32_t gcn_parse_metadata(GcnModule *module, char **rest) {
  Kernel pending = {0};
  uint32_t count = 0;
  while (*rest) {
    char *line = strsep(rest, "\n");
    count++;
    cut_suffix(line, "\r");
    if (strstr(line, ".end_amdgpu_metadata")) break;
    size_t column = strspn(line, " -");
    if (column == KERNEL_COLUMN) read_kernel_key(module, &pending, line + column);
    if (column == ARGUMENT_COLUMN && line[column] == '.')
      read_argument_key(&pending, line + column, line[column - 2] == '-');
  }
  free(pending.arguments.items);
  return count;
}
