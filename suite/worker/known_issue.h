// A known issue excuses one failure exactly: the same verdict, stage and signature, in the same place.
#pragma once

#include "suite/worker/plan.h"

// Turns the verdict into XFAIL or XPASS where one of the case's issues calls for it. Returns that issue, or NULL.
const KnownIssue *apply_known_issues(const PlanCase *, Outcome *);
