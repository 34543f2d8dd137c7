// Splits the text into labels, instructions and directives, in place. The compiler's own assembler has accepted the
// same text, so this looks for structure and not for mistakes.
#include "executor/amdgcn/module.h"

#include "executor/amdgcn/parse/text.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
  GcnModule *module;
  char *rest;
  uint32_t line;
  Statements *section; // NULL in one that is not loaded
  Kernel *described;   // between .amdhsa_kernel and its end
} Parser;

size_t gcn_symbol_length(const char *text) {
  size_t length = 0;
  while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_.$", text[length]))) length++;
  return length;
}

Symbol *gcn_symbol(GcnModule *module, const char *name, size_t length) {
  Symbol **slot = (Symbol **)map_slot(&module->symbols, &module->arena, name, length);
  if (!*slot)
    *slot = arena_copy(&module->arena, &(Symbol){.name = arena_copy(&module->arena, name, length)}, sizeof **slot);
  return *slot;
}

Kernel *gcn_kernel(GcnModule *module, const char *name) {
  Symbol *symbol = gcn_symbol(module, name, strlen(name));
  if (!symbol->kernel) {
    symbol->kernel = arena_allocate(&module->arena, sizeof(Kernel));
    PUSH(module->kernels, symbol->kernel);
  }
  return symbol->kernel;
}

static void end_object(Statements *section) { PUSH(*section, (Statement){0}); }

static void define_label(Parser *parser, Statements *section, const char *name, size_t length) {
  if (!section) return;
  bool is_code = section == &parser->module->code;
  bool starts_function = is_code && !starts_with(name, ".L");
  if (!is_code || starts_function) end_object(section);
  parser->module->functions += starts_function;
  Symbol *symbol = gcn_symbol(parser->module, name, length);
  symbol->kind = is_code ? SYMBOL_CODE : SYMBOL_DATA;
  symbol->first = section->count;
}

static void enter_section(Parser *parser, const char *name) {
  name += *name == '"';
  bool is_data = starts_with(name, ".data") || starts_with(name, ".rodata") || starts_with(name, ".bss");
  parser->section = starts_with(name, ".text") ? &parser->module->code : is_data ? &parser->module->data : NULL;
}

static void read_set(Parser *parser, const char *arguments) {
  Symbol *symbol = gcn_symbol(parser->module, arguments, gcn_symbol_length(arguments));
  symbol->kind = SYMBOL_EXPRESSION;
  symbol->expression = arguments + strlen(symbol->name) + (arguments[strlen(symbol->name)] == ',');
}

// .comm NAME,SIZE,ALIGNMENT
static void read_common(Parser *parser, const char *arguments) {
  GcnModule *module = parser->module;
  define_label(parser, &module->data, arguments, gcn_symbol_length(arguments));
  const char *size = arguments + strcspn(arguments, ",");
  size += *size == ',';
  PUSH(module->data, (Statement){.name = ".zero", .arguments = arena_copy(&module->arena, size, strcspn(size, ","))});
}

static void begin_kernel(Parser *parser, const char *name) { parser->described = gcn_kernel(parser->module, name); }

static void end_kernel(Parser *parser, const char *arguments) {
  (void)arguments;
  parser->described = NULL;
}

static void read_metadata(Parser *parser, const char *arguments) {
  (void)arguments;
  parser->line += gcn_parse_metadata(parser->module, &parser->rest);
}

static const struct Directive {
  const char *name;
  void (*read)(Parser *, const char *arguments);
} directives[] = {
    {".section", enter_section},
    {".set", read_set},
    {".comm", read_common},
    {".amdhsa_kernel", begin_kernel},
    {".end_amdhsa_kernel", end_kernel},
    {".amdgpu_metadata", read_metadata},
};

static void read_directive(Parser *parser, Statement statement) {
  const struct Directive *directive;
  FIND_NAMED(directive, directives, statement.name);
  if (directive)
    directive->read(parser, statement.arguments);
  else if (same_text(statement.name, ".text") || same_text(statement.name, ".data") ||
           same_text(statement.name, ".bss"))
    enter_section(parser, statement.name);
  else if (parser->described)
    PUSH(parser->described->descriptor, statement);
  else if (parser->section == &parser->module->data)
    PUSH(*parser->section, statement);
}

static void cut_comment(char *line) {
  char *end = line;
  for (bool quoted = false; *end && (quoted || *end != ';'); end++) {
    if (*end == '"') quoted = !quoted;
    if (*end == '\\' && end[1]) end++;
  }
  while (end > line && isspace((unsigned char)end[-1])) end--;
  *end = '\0';
}

static void read_line(Parser *parser, char *line) {
  cut_comment(line);
  line += blank_length(line);
  size_t length = gcn_symbol_length(line);
  if (line[length] == ':') {
    define_label(parser, parser->section, line, length);
    line += length + 1 + blank_length(line + length + 1);
  }
  if (!*line) return;
  const char *name = strsep(&line, " \t");
  Statement statement = {.name = name,
                         .arguments = line ? line + blank_length(line) : "",
                         .line = parser->line,
                         .function = parser->module->functions};
  if (*name == '.')
    read_directive(parser, statement);
  else if (parser->section == &parser->module->code)
    PUSH(*parser->section, statement);
}

GcnModule *gcn_parse_module(CpuExecutor *executor, const Code *code) {
  if (!strstr(code->assembly, ".amdgcn_target")) return NULL;
  GcnModule *module = allocate_zeroed(1, sizeof *module);
  module->executor = executor;
  module->arch = arena_format(&module->arena, "%s", code->arch);
  Parser parser = {.module = module, .section = &module->code};
  for (parser.rest = arena_copy(&module->arena, code->assembly, strlen(code->assembly)); parser.rest;) {
    parser.line++;
    read_line(&parser, strsep(&parser.rest, "\n"));
  }
  end_object(&module->code);
  end_object(&module->data);
  return module;
}

void gcn_free_module(GcnModule *module) {
  for (size_t i = 0; i < module->regions.count; i++) remove_region(&module->executor->memory, module->regions.items[i]);
  for (size_t i = 0; i < module->kernels.count; i++) {
    free(module->kernels.items[i]->descriptor.items);
    free(module->kernels.items[i]->arguments.items);
  }
  free(module->regions.items);
  free(module->unfinished.items);
  free(module->kernels.items);
  free(module->code.items);
  free(module->data.items);
  free_arena(&module->arena);
  free(module);
}
