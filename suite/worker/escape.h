// Writes text that came from a compiler, a program or a file's name, and so may hold any byte. A byte that is no part
// of a UTF-8 character is spelled \xNN.
#pragma once

#include <stdio.h>

// With its quotes.
void write_json_string(FILE *, const char *text);
// Control characters, but for tabs and line breaks, are spelled out too, so that they cannot drive a terminal.
void write_printable(FILE *, const char *text);
