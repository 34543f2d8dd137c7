#include "suite/worker/loaded_code.h"

#include "executor/limits.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void open_executors(LoadedCode *loaded, Place place) {
  const char *reason = NULL;
  *loaded = (LoadedCode){.ptx = open_ptx_executor(),
                         .amdgcn = open_amdgcn_executor(),
                         .gpu = place == ON_CPU ? NULL : open_gpu_executor(&reason)};
  if (place == ON_GPU && !loaded->gpu) die("--on gpu, but %s", reason);
}

static void unload_code(LoadedCode *loaded) {
  if (loaded->cpu_module) loaded->cpu->ops->unload(loaded->cpu, loaded->cpu_module);
  if (loaded->gpu_module) loaded->gpu->ops->unload(loaded->gpu, loaded->gpu_module);
  free(loaded->assembly);
  free(loaded->binary);
  free(loaded->machine_code);
  free(loaded->expected);
  *loaded = (LoadedCode){.ptx = loaded->ptx, .amdgcn = loaded->amdgcn, .gpu = loaded->gpu};
}

static bool read_part(LoadedCode *loaded, const char *path, char **contents) {
  if (!path) return true;
  struct stat status;
  if (stat(path, &status) == 0 && (uint64_t)status.st_size > MAX_CODE_BYTES) {
    conclude(&loaded->obstacle, VERDICT_UNRESOLVED, STAGE_NONE, "the file has " TOO_MUCH_CODE);
    return false;
  }
  free(*contents);
  *contents = read_file(path, NULL);
  if (!*contents)
    conclude(&loaded->obstacle, VERDICT_UNRESOLVED, STAGE_NONE, "cannot read %s: %s", path, strerror(errno));
  return *contents;
}

static Module *load_into(Executor *executor, const Code *code, Outcome *obstacle) {
  static const Verdict verdicts[] = {
      [EXEC_FAULT] = VERDICT_FAIL, [EXEC_UNRESOLVED] = VERDICT_UNRESOLVED, [EXEC_INCOMPATIBLE] = VERDICT_BUILT};
  Module *module = NULL;
  ExecStatus status = executor->ops->load(executor, code, &module);
  if (status == EXEC_OK) return module;
  conclude(obstacle, verdicts[status], status == EXEC_FAULT ? STAGE_RUN : STAGE_NONE, "%s", executor->error);
  return NULL;
}

void load_code(LoadedCode *loaded, const PlanCase *planned) {
  const PlanCode *source = planned->code;
  if (loaded->source == source) return;
  bool same_build = loaded->cpu_module && strcmp(loaded->source->assembly, source->assembly) == 0;
  if (!same_build) unload_code(loaded);
  loaded->source = source;
  if (!read_part(loaded, source->expected, &loaded->expected) || same_build ||
      !read_part(loaded, source->assembly, &loaded->assembly) || !read_part(loaded, source->binary, &loaded->binary) ||
      !read_part(loaded, source->machine_code, &loaded->machine_code))
    return;
  Code code = {planned->config->arch, loaded->assembly, loaded->binary};
  loaded->cpu = strncmp(code.arch, "gfx", 3) == 0 ? loaded->amdgcn : loaded->ptx;
  loaded->cpu_module = load_into(loaded->cpu, &code, &loaded->obstacle);
  if (loaded->gpu) loaded->gpu_module = load_into(loaded->gpu, &code, &loaded->gpu_obstacle);
}

void close_executors(LoadedCode *loaded) {
  unload_code(loaded);
  loaded->ptx->ops->close(loaded->ptx);
  loaded->amdgcn->ops->close(loaded->amdgcn);
  if (loaded->gpu) loaded->gpu->ops->close(loaded->gpu);
}
