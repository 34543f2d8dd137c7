#include "suite/worker/interruption.h"

#include "support/support.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP};

static volatile sig_atomic_t interrupted, child;

static void interrupt(int number) {
  (void)number;
  interrupted = true;
  if (child > 0) kill(child, SIGKILL);
}

void listen_for_interruption(void) {
  for (size_t i = 0; i < COUNT_OF(interruptions); i++)
    if (signal(interruptions[i], interrupt) == SIG_IGN) signal(interruptions[i], SIG_IGN); // as under nohup
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

bool was_interrupted(void) { return interrupted; }

// The time limits rest on SIGALRM and SIGPROF, whatever our own parent did with them.
static void restore_signals(void) {
  static const int changed[] = {SIGPIPE, SIGXFSZ, SIGALRM, SIGPROF};
  for (size_t i = 0; i < COUNT_OF(interruptions); i++)
    if (signal(interruptions[i], SIG_DFL) == SIG_IGN) signal(interruptions[i], SIG_IGN);
  for (size_t i = 0; i < COUNT_OF(changed); i++) signal(changed[i], SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
}

pid_t fork_interruptible(void) {
  child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    restore_signals();
  } else if (interrupted) {
    interrupt(SIGINT);
  }
  return child;
}

int wait_for_interruptible(void) {
  int status = 0;
  waitpid(child, &status, 0);
  child = 0;
  return status;
}
