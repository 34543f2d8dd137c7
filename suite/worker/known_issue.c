#include "suite/worker/known_issue.h"

#include <regex.h>
#include <string.h>

static bool applies_where_it_ran(const KnownIssue *issue, const Outcome *outcome) {
  if (!*issue->on) return true;
  return *outcome->ran_on && (strcmp(outcome->ran_on, "cpu") == 0) == (strcmp(issue->on, "cpu") == 0);
}

static bool has_signature(const KnownIssue *issue, const Outcome *outcome) {
  regex_t signature;
  if (regcomp(&signature, issue->signature, REG_EXTENDED | REG_NOSUB) != 0)
    die("known issue %s: its signature is not a POSIX extended regular expression", issue->id);
  bool found = regexec(&signature, outcome->detail, 0, NULL, 0) == 0;
  regfree(&signature);
  return found;
}

static bool shows(const KnownIssue *issue, const Outcome *outcome) {
  return outcome->verdict == issue->verdict && outcome->stage == issue->stage && has_signature(issue, outcome);
}

// A case that was only built says nothing about an issue in running it.
static bool is_gone(const KnownIssue *issue, const Outcome *outcome) {
  return outcome->verdict == VERDICT_PASS || (outcome->verdict == VERDICT_BUILT && issue->stage < STAGE_RUN);
}

const KnownIssue *apply_known_issues(const PlanCase *planned, Outcome *outcome) {
  for (size_t i = 0; i < planned->issues.count; i++) {
    const KnownIssue *issue = &planned->issues.items[i];
    if (!applies_where_it_ran(issue, outcome)) continue;
    if (shows(issue, outcome)) {
      outcome->verdict = VERDICT_XFAIL;
      return issue;
    }
    if (!issue->may_pass && is_gone(issue, outcome)) {
      conclude(outcome, VERDICT_XPASS, STAGE_NONE, "known issue %s no longer shows: narrow or withdraw it", issue->id);
      return issue;
    }
  }
  return NULL;
}
