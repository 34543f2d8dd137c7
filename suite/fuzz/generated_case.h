// A generated kernel as a case. Its name is all that is needed to make it again, anywhere:
//
//   fuzz/WAVE_SIZE-FEATURES/SEED-INDEX, and then -EDIT for each step of its reduction. FEATURES is in hexadecimal.
#pragma once

#include "suite/cases/case.h"
#include "suite/fuzz/evaluate.h"

typedef struct {
  Program program;
  Outputs outputs;
  char kernel[32];
  Case test;
} Generated;

// Gives NULL where the name is no such case, or its edits make the kernel undefined. Valid until the next call.
Generated *generate_case(const char *name);

// Holds no case, and is not among `case_files`.
extern const CaseFile generated_cases;
