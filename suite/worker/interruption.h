// Ctrl-C, SIGTERM and a closed terminal end the child that judges, and leave its parent to write the results so far.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

// From now on, a closed pipe is only an error, too.
void listen_for_interruption(void);
bool was_interrupted(void);

// As fork(). An interruption kills the child, in which signals have their usual effect.
pid_t fork_interruptible(void);
// Returns the child's status, as waitpid() gives it.
int wait_for_interruptible(void);
