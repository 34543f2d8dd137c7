// Holds a program to its CHECK-CODE lines. The code that is checked is the PTX inside the very file that ran.
#pragma once

#include "suite/worker/plan.h"

// `name` is as in the source, such as "gemm" or "tiles::gemm", or else the whole symbol. It covers every overload
// and every instance of a template.
bool symbol_has_name(const char *symbol, const char *name);

// Overrules the outcome where an instruction is absent, or never ran. `journal` is NULL unless it ran on the CPU.
void check_program_code(const PlanCase *, const char *journal, Outcome *);

// The text of the first entry of that kind that starts a line at or after `from`, or NULL. `from` may be NULL.
const char *next_journal_entry(const char *from, const char *kind);
