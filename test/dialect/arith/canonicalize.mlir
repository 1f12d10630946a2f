// RUN: plumb opt %s --canonicalize -o %t
// RUN: FileCheck %s < %t
// RUN: plumb check %s %t --effort 0.5

// CHECK-LABEL: @dense_lanes
// CHECK-DAG:     %[[SUM:.*]] = arith.constant dense<[-128, 3]>
// CHECK-DAG:     %[[MASK:.*]] = arith.constant dense<[true, false]>
// CHECK-DAG:     %[[PICK:.*]] = arith.constant dense<[1, 2]>
// CHECK:         return %[[SUM]], %[[MASK]], %[[PICK]]
func.func @dense_lanes() -> (vector<2xi8>, vector<2xi1>, vector<2xi8>) {
  %a = arith.constant dense<[127, 2]> : vector<2xi8>
  %one = arith.constant dense<1> : vector<2xi8>
  %sum = arith.addi %a, %one : vector<2xi8>
  %mask = arith.cmpi slt, %sum, %a : vector<2xi8>
  %pick = arith.select %mask, %one, %a : vector<2xi1>, vector<2xi8>
  return %sum, %mask, %pick : vector<2xi8>, vector<2xi1>, vector<2xi8>
}

// CHECK-LABEL: @identities
// CHECK-NEXT:    return %arg0, %arg1
func.func @identities(%x: i32, %y: i32) -> (i32, i32) {
  %ones = arith.constant -1 : i32
  %sum = arith.addi %x, %y : i32
  %a = arith.subi %sum, %y : i32
  %b = arith.andi %ones, %a : i32
  %mixed = arith.xori %y, %x : i32
  %c = arith.xori %b, %mixed : i32
  return %b, %c : i32, i32
}

// CHECK-LABEL: @merged_constants
// CHECK:         arith.addi %arg0, %c7_i8 overflow<nsw> : i8
// CHECK-NEXT:    arith.subi %c1_i8, %arg0 : i8
func.func @merged_constants(%x: i8) -> (i8, i8) {
  %c3 = arith.constant 3 : i8
  %c4 = arith.constant 4 : i8
  %a = arith.addi %x, %c3 overflow<nsw> : i8
  %b = arith.addi %a, %c4 overflow<nsw> : i8
  %c = arith.subi %c4, %a : i8
  return %b, %c : i8, i8
}

// 100 + 100 wraps, so the promise cannot be kept.
// CHECK-LABEL: @broken_promise
// CHECK:         arith.addi %{{.*}}, %c-56_i8 : i8
func.func @broken_promise(%any: i8) -> i8 {
  %c100 = arith.constant 100 : i8
  %limit = arith.constant -80 : i8
  %x = arith.minsi %any, %limit : i8
  %a = arith.addi %x, %c100 overflow<nsw> : i8
  %b = arith.addi %a, %c100 overflow<nsw> : i8
  return %b : i8
}

// CHECK-LABEL: @exact_float_identities
// CHECK-NEXT:    return %arg0
func.func @exact_float_identities(%x: f32) -> f32 {
  %minus_zero = arith.constant -0.0 : f32
  %one = arith.constant 1.0 : f32
  %nan = arith.constant 0x7FC00000 : f32
  %a = arith.addf %x, %minus_zero : f32
  %b = arith.mulf %one, %a : f32
  %c = arith.negf %b : f32
  %d = arith.negf %c : f32
  %e = arith.maxnumf %d, %nan : f32
  return %e : f32
}

// CHECK-LABEL: @false_float_identities
// CHECK:         arith.addf
// CHECK-NEXT:    arith.mulf
// CHECK-NEXT:    arith.subf
// CHECK-NEXT:    arith.maxnumf
func.func @false_float_identities(%x: f32) -> (f32, f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %a = arith.addf %x, %zero : f32
  %b = arith.mulf %x, %zero : f32
  %c = arith.subf %x, %x : f32
  %d = arith.maxnumf %x, %lowest : f32
  return %a, %b, %c, %d : f32, f32, f32, f32
}

// CHECK-LABEL: @negations
// CHECK-NEXT:    arith.divf %arg0, %arg1
func.func @negations(%x: f32, %y: f32) -> f32 {
  %a = arith.negf %x : f32
  %b = arith.negf %y : f32
  %q = arith.divf %a, %b : f32
  return %q : f32
}

// MLIR cancels the second pair too, though it drops the high bits.
// CHECK-LABEL: @index_round_trips
// CHECK-NEXT:    %[[NARROW:.*]] = arith.index_cast %arg1 : index to i4
// CHECK-NEXT:    %[[WIDE:.*]] = arith.index_cast %[[NARROW]] : i4 to index
// CHECK-NEXT:    return %arg0, %[[WIDE]]
func.func @index_round_trips(%x: i16, %i: index) -> (i16, index) {
  %a = arith.index_cast %x : i16 to index
  %b = arith.index_cast %a : index to i16
  %c = arith.index_cast %i : index to i4
  %d = arith.index_cast %c : i4 to index
  return %b, %d : i16, index
}

// CHECK-LABEL: @cast_chains
// CHECK-NEXT:    arith.extui %arg0 : i8 to i64
// CHECK-NEXT:    arith.bitcast %arg1 : f16 to bf16
// CHECK-NEXT:    arith.extf %arg1 : f16 to f32
// CHECK-NEXT:    arith.sitofp %arg0 : i8 to f16
func.func @cast_chains(%x: i8, %h: f16) -> (i64, bf16, f32, f16) {
  %a = arith.extui %x : i8 to i16
  %b = arith.extsi %a : i16 to i64
  %c = arith.bitcast %h : f16 to i16
  %d = arith.bitcast %c : i16 to bf16
  %e = arith.extf %h : f16 to f64
  %f = arith.truncf %e : f64 to f32
  %g = arith.sitofp %x : i8 to f32
  %i = arith.truncf %g : f32 to f16
  return %b, %d, %f, %i : i64, bf16, f32, f16
}

// Rounding twice is not rounding once.
// CHECK-LABEL: @two_roundings
// CHECK-NEXT:    arith.sitofp %arg0 : i64 to f64
// CHECK-NEXT:    arith.truncf
func.func @two_roundings(%x: i64) -> f32 {
  %a = arith.sitofp %x : i64 to f64
  %b = arith.truncf %a : f64 to f32
  return %b : f32
}

// CHECK-LABEL: @upper_half
// CHECK-NEXT:    %low, %high = arith.mulsi_extended %arg0, %arg1 : i8
// CHECK-NEXT:    return %high
func.func @upper_half(%x: i8, %y: i8) -> i8 {
  %c8 = arith.constant 8 : i16
  %a = arith.extsi %x : i8 to i16
  %b = arith.extsi %y : i8 to i16
  %product = arith.muli %a, %b : i16
  %top = arith.shrsi %product, %c8 : i16
  %r = arith.trunci %top : i16 to i8
  return %r : i8
}

// CHECK-LABEL: @extended
// CHECK:         arith.addi %arg0, %arg1
// CHECK-NEXT:    arith.cmpi slt, %arg0, %c0_i8
// CHECK-NEXT:    arith.extsi
func.func @extended(%x: i8, %y: i8) -> (i8, i8, i8) {
  %one = arith.constant 1 : i8
  %sum, %carry = arith.addui_extended %x, %y : i8, i1
  %low, %high = arith.mulsi_extended %x, %one : i8
  return %sum, %low, %high : i8, i8, i8
}

// CHECK-LABEL: @converted_comparisons
// CHECK:         %[[A:.*]] = arith.cmpi sle, %arg0, %c2_i3
// CHECK-NEXT:    %[[B:.*]] = arith.cmpi slt, %arg0, %c-2_i3
// CHECK-NEXT:    return %[[A]], %[[B]], %false, %true
func.func @converted_comparisons(%x: i3) -> (i1, i1, i1, i1) {
  %f = arith.sitofp %x : i3 to f32
  %above = arith.constant 2.5 : f32
  %below = arith.constant -2.5 : f32
  %far = arith.constant -9.0 : f32
  %a = arith.cmpf olt, %f, %above : f32
  %b = arith.cmpf ule, %f, %below : f32
  %c = arith.cmpf oeq, %f, %above : f32
  %d = arith.cmpf ogt, %f, %far : f32
  return %a, %b, %c, %d : i1, i1, i1, i1
}

// CHECK-LABEL: @selects
// CHECK:         %[[C:.*]] = arith.cmpi sgt, %arg0, %c1_i32
// CHECK-NEXT:    arith.extui %[[C]] : i1 to i32
// CHECK-NEXT:    arith.select %arg2, %arg1, %arg0
func.func @selects(%x: i32, %y: i32, %c: i1) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %true = arith.constant true
  %less = arith.cmpi slt, %one, %x : i32
  %a = arith.select %less, %one, %zero : i32
  %not = arith.xori %c, %true : i1
  %inner = arith.select %c, %y, %one : i32
  %b = arith.select %not, %x, %inner : i32
  return %a, %b : i32, i32
}
