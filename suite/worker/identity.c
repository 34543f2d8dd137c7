#include "suite/worker/identity.h"

#include "executor/executor.h"
#include "suite/cases/digest.h"
#include "support/support.h"

#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

// A file's change time cannot be put back.
uint64_t digest_stamp(uint64_t digest, const char *path) {
  struct stat status;
  if (!path || stat(path, &status) != 0) return digest_word(digest, 0);
  digest = digest_word(digest_word(digest, status.st_ino), status.st_size);
  return digest_bytes(digest, &status.st_ctim, sizeof status.st_ctim);
}

static uint64_t digest_text(uint64_t digest, const char *text) { return digest_bytes(digest, text, strlen(text) + 1); }

static int digest_library(struct dl_phdr_info *library, size_t size, void *digest) {
  (void)size;
  *(uint64_t *)digest = digest_stamp(*(uint64_t *)digest, library->dlpi_name);
  return 0;
}

// A sum, since shells differ in the order that they give them.
static uint64_t digest_driver_variables(void) {
  static const char *const prefixes[] = {"CUDA_", "NVIDIA_", "HIP_", "HSA_", "ROCR_", "AMD_", "GPU_"};
  uint64_t sum = 0;
  for (char **variable = environ; *variable; variable++)
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
      if (strncmp(*variable, prefixes[i], strlen(prefixes[i])) == 0) sum += digest_text(0, *variable);
  return sum;
}

static uint64_t identify(const Executor *gpu) {
  struct utsname machine = {0};
  uname(&machine);
  uint64_t digest = digest_text(digest_driver_variables(), gpu->name);
  digest = digest_text(digest_text(digest, machine.nodename), machine.release);
  dl_iterate_phdr(digest_library, &digest); // the driver is among them by now
  return digest;
}

static _Noreturn void answer(GpuProbe *probe) {
  const char *reason = NULL;
  Executor *gpu = open_gpu_executor(&reason);
  snprintf(probe->text, sizeof probe->text, "%s", gpu ? gpu->name : reason);
  if (!gpu) _exit(0);
  probe->identity = identify(gpu);
  probe->found = true;
  gpu->ops->close(gpu);
  _exit(0);
}

GpuProbe probe_gpu(void) {
  GpuProbe *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) die("out of memory");
  *shared = (GpuProbe){.text = "the GPU's driver crashed"};
  pid_t child = fork();
  if (child < 0) die("cannot start a worker: %s", strerror(errno));
  if (child == 0) answer(shared);
  waitpid(child, NULL, 0);
  GpuProbe probe = *shared;
  munmap(shared, sizeof *shared);
  return probe;
}
