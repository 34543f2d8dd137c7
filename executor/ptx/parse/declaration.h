// Declarations of registers, parameters and variables, at file scope and in functions.
#pragma once

#include "executor/ptx/parse/lexer.h"

PtxType type_named(Text spelling); // without the dot; PTX_NO_TYPE if it is none

bool at_declaration(const Lexer *);
// The state space, type and attributes: all that comes before the first name.
Symbol parse_specifiers(Lexer *);
// The name, with its <range> or dimensions.
void parse_declarator(Lexer *, Symbol *);
// Gives a .global, .const or .shared variable its storage, and reads the initialiser if there is one. Names in
// that are looked up at file scope.
void define_variable(Lexer *, PtxModule *, Symbol *);
// Gives a register its rows, or a variable its offset in the frame.
void place_in_function(Lexer *, Function *, Symbol *);

// Returns the first of them.
uint32_t add_rows(Lexer *, Function *, uint64_t count);
void add_reference(PtxModule *, Symbol *from, Symbol *to);
unsigned rows_of_type(PtxType);
