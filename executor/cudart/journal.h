// How the worker and the stand-in runtime talk. The worker sets these variables for a program. The runtime then
// appends what befalls it to the journal, a line each, which keeps its remarks out of the program's own output.
#pragma once

#include "support/support.h"

#include <stdbool.h>

#define ARCH_VARIABLE "WARPCHECK_ARCH"       // such as sm_80; without it, that of the program's newest PTX
#define JOURNAL_VARIABLE "WARPCHECK_JOURNAL" // a path; without it, gaps and faults go to standard error

// What a line starts with.
#define JOURNAL_GAP "gap "           // why warpcheck cannot run the program, which then ends
#define JOURNAL_FAULT "fault "       // how a kernel misbehaved
#define JOURNAL_STARTED "started "   // a kernel
#define JOURNAL_ENDED "ended "       // the same kernel
#define JOURNAL_EXECUTED "executed " // a kernel and a mnemonic, the first time only

bool has_journal(void);
void write_journal(const char *kind, const char *format, ...) PRINTF_LIKE(2, 3);
// To the journal if there is one, and otherwise to the user.
void remark(const char *kind, const char *text);
// Ends the program with status 2.
_Noreturn void cannot_run(const char *format, ...) PRINTF_LIKE(1, 2);
