// expected/FAMILY/TOPIC.txt holds a line for each case, made from the C references:
//
//   KERNEL  exact|bounded  DIGEST  BUFFER[COUNT] = some values  [CONDITIONS=DIGEST ...]
//
// The digest covers the launches, inputs, results and tolerances of every trial, so a change to any of them shows in
// review. A run recomputes the trials, and trusts them only if they are what the line records.
#pragma once

#include "suite/cases/case.h"

typedef struct {
  Trial **trials;
  int count;
} Trials;

Trials prepare_trials(const CaseFile *, const Case *, Conditions);
void free_trials(Trials);

// The whole file's text, to be freed. Dies on a case that would pass if its kernel did nothing.
char *expected_text(const CaseFile *);

bool is_recorded(const char *text, const Case *, Trials);
