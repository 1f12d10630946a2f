/* The hooks of the llvm dialect's rows that live outside llvm.c. */
#pragma once

#include "dialect/llvm/llvm.h"
#include "plumb/parser.h"
#include "plumb/printer.h"

/* attrs.c and types.c */
extern const PlEnumDef *const pl_llvm_enums[];
extern const PlParamDef *const pl_llvm_params[];
extern const PlConstraint pl_llvm_constraints[];

/* syntax.c */
extern const PlDirective pl_llvm_directives[];

#define PL_LLVM_SYNTAX(name)                                                                       \
    PlStatus pl_llvm_parse_##name(PlParser *parser, PlOpState *state);                             \
    void pl_llvm_print_##name(PlPrinter *printer, const PlOp *op)

PL_LLVM_SYNTAX(member_access);
PL_LLVM_SYNTAX(shuffle);
PL_LLVM_SYNTAX(gep);
PL_LLVM_SYNTAX(switch);
PL_LLVM_SYNTAX(intrinsic);
PL_LLVM_SYNTAX(intrinsic_list);
PL_LLVM_SYNTAX(assume);
PL_LLVM_SYNTAX(call);
PL_LLVM_SYNTAX(func);
PL_LLVM_SYNTAX(global);

#undef PL_LLVM_SYNTAX

/* symbols.c */
PlStatus pl_llvm_verify_alignment(const PlOp *op);
PlStatus pl_llvm_verify_constant(const PlOp *op);
PlStatus pl_llvm_verify_addressof(const PlOp *op, PlSymbols *symbols);
PlStatus pl_llvm_verify_return(const PlOp *op);
PlStatus pl_llvm_verify_bundles(const PlOp *op);
PlStatus pl_llvm_verify_call(const PlOp *op);
PlStatus pl_llvm_verify_callee(const PlOp *op, PlSymbols *symbols);
PlStatus pl_llvm_verify_func(const PlOp *op);
PlStatus pl_llvm_verify_global(const PlOp *op);
PlStatus pl_llvm_verify_initializer(const PlOp *op);

/* build.c */
bool pl_llvm_fold_extractvalue(const PlOp *op, PlAttr *const *constants, PlFolded *results);
