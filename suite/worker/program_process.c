#include "suite/worker/program_process.h"

#include "executor/cudart/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 20 };

static void prepend(const char *variable, const char *item) {
  const char *rest = getenv(variable);
  char *list = rest && *rest ? format_string("%s:%s", item, rest) : format_string("%s", item);
  setenv(variable, list, 1);
  free(list);
}

// Both runtimes are loaded, and the versions on a program's symbols choose between them.
bool preload_stand_in(const char *arch) {
  static const char *const libraries[] = {"libwarpcheck-driver.so", "libwarpcheck-cudart-13.so",
                                          "libwarpcheck-cudart-12.so"};
  char worker[PATH_MAX];
  if (!realpath("/proc/self/exe", worker)) return false;
  const char *folder = dirname(worker);
  bool by_name = strchr(folder, ' '); // which LD_PRELOAD takes for a separator
  if (by_name) prepend("LD_LIBRARY_PATH", folder);
  errno = EINVAL;
  bool usable = !strchr(folder, ':'); // and this separates both lists
  for (size_t i = 0; i < COUNT_OF(libraries) && usable; i++) {
    char *path = format_string("%s/%s", folder, libraries[i]);
    usable = access(path, R_OK) == 0;
    prepend("LD_PRELOAD", by_name ? libraries[i] : path);
    free(path);
  }
  return usable && (!arch || setenv(ARCH_VARIABLE, arch, 1) == 0);
}

static bool choose_runtime(const ProgramStart *start) {
  if (start->arch) return preload_stand_in(start->arch) && setenv(JOURNAL_VARIABLE, start->journal, 1) == 0;
  if (!start->runtime) return true;
  char runtime[PATH_MAX];
  if (!realpath(start->runtime, runtime)) return false;
  prepend("LD_LIBRARY_PATH", dirname(runtime));
  return true;
}

// Starts a process group, whose leader kills it all once `lifeline` is closed. That happens however this process ends.
static pid_t start_group(int *lifeline) {
  int ends[2];
  pid_t leader = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (leader < 0) die("cannot start a program: %s", strerror(errno));
  if (leader == 0) {
    close(ends[1]);
    poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, -1);
    _exit(kill(-getpid(), SIGKILL));
  }
  setpgid(leader, leader);
  close(ends[0]);
  *lifeline = ends[1];
  return leader;
}

// Only a successful exec closes `failure` without writing to it.
static _Noreturn void become_program(const ProgramStart *start, pid_t group, int output, int failure) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setpgid(0, group);
  time_t seconds = (time_t)start->processor_seconds;
  struct timeval limit = {seconds, (suseconds_t)((start->processor_seconds - (double)seconds) * 1e6)};
  char path[PATH_MAX], folder[PATH_MAX];
  if (choose_runtime(start) && realpath(start->path, path) && chdir(dirname(memcpy(folder, path, sizeof path))) == 0 &&
      freopen("/dev/null", "r", stdin) && dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0 &&
      setitimer(ITIMER_PROF, &(struct itimerval){.it_value = limit}, NULL) == 0)
    execl(path, path, (char *)NULL);
  int error = errno;
  _exit(write(failure, &error, sizeof error) < 0);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool has_ended(pid_t child) {
  siginfo_t state = {0};
  return waitid(P_PID, child, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid;
}

// Returns false if the time or the room ran out. Something that the program left running may still hold the pipe open.
static bool collect(pid_t child, int from, double seconds, FILE *output) {
  struct pollfd pipe_end = {from, POLLIN, 0};
  for (double deadline = now() + seconds; now() < deadline && ftell(output) <= PROGRAM_OUTPUT_LIMIT;) {
    bool ended = has_ended(child);
    char bytes[1 << 16];
    int patience = ended ? 0 : pipe_end.fd < 0 ? 1 : POLL_MILLISECONDS;
    ssize_t size = poll(&pipe_end, 1, patience) > 0 ? read(from, bytes, sizeof bytes) : -1;
    if (size > 0) fwrite(bytes, 1, size, output);
    if (size == 0) pipe_end.fd = -1;
    if (size <= 0 && ended) return true;
  }
  return false;
}

ProgramEnd run_program(const ProgramStart *start) {
  int output[2], failure[2], lifeline = -1, error = 0, status = 0;
  fflush(NULL);
  pid_t group = start_group(&lifeline);
  pid_t child = pipe2(output, O_CLOEXEC) == 0 && pipe2(failure, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) die("cannot start a program: %s", strerror(errno));
  if (child == 0) become_program(start, group, output[1], failure[1]);
  close(output[1]);
  close(failure[1]);

  ProgramEnd end = {0};
  if (read(failure[0], &error, sizeof error) <= 0) {
    FILE *collected = open_memstream(&end.output, &end.size);
    if (!collected) die("out of memory");
    bool ended = collect(child, output[0], start->wall_seconds, collected);
    fclose(collected);
    end.flooded = end.size > PROGRAM_OUTPUT_LIMIT;
    end.timed_out = !ended && !end.flooded;
  }
  kill(-group, SIGKILL);
  kill(child, SIGKILL); // which may have left the group
  waitpid(child, &status, 0);
  waitpid(group, NULL, 0);
  close(lifeline);
  close(output[0]);
  close(failure[0]);
  end.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  end.status = end.signal ? 128 + end.signal : WEXITSTATUS(status);
  end.timed_out |= end.signal == SIGPROF;
  errno = error;
  return end;
}
