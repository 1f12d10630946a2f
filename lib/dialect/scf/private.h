/* What the files of the scf dialect share. */
#pragma once

#include "dialect/mixed.h"
#include "dialect/scf/scf.h"
#include "plumb/flow.h"
#include "plumb/parser.h"
#include "plumb/printer.h"

/* The lower bounds, upper bounds and steps of scf.forall, in the order of its fields. */
enum { PL_FORALL_LISTS = 3 };

PlMixedList pl_forall_list(const PlOp *loop, uint32_t which);
/* The region of an scf.index_switch that runs for `value`. */
uint32_t pl_scf_switch_region(const PlOp *op, int64_t value);

extern const PlPatternSet pl_scf_choice_patterns, pl_scf_loop_patterns;

PlStatus pl_scf_parse_for(PlParser *parser, PlOpState *state);
PlStatus pl_scf_parse_if(PlParser *parser, PlOpState *state);
PlStatus pl_scf_parse_while(PlParser *parser, PlOpState *state);
PlStatus pl_scf_parse_execute_region(PlParser *parser, PlOpState *state);
PlStatus pl_scf_parse_index_switch(PlParser *parser, PlOpState *state);
PlStatus pl_scf_parse_parallel(PlParser *parser, PlOpState *state);
PlStatus pl_scf_parse_forall(PlParser *parser, PlOpState *state);

void pl_scf_print_for(PlPrinter *printer, const PlOp *op);
void pl_scf_print_if(PlPrinter *printer, const PlOp *op);
void pl_scf_print_while(PlPrinter *printer, const PlOp *op);
void pl_scf_print_execute_region(PlPrinter *printer, const PlOp *op);
void pl_scf_print_index_switch(PlPrinter *printer, const PlOp *op);
void pl_scf_print_parallel(PlPrinter *printer, const PlOp *op);
void pl_scf_print_forall(PlPrinter *printer, const PlOp *op);
