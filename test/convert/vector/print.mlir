// RUN: plumb run %s -O0 | FileCheck %s --match-full-lines --strict-whitespace
// RUN: plumb run %s -O2 | FileCheck %s --match-full-lines --strict-whitespace
// RUN: plumb opt %s --lower-to-llvm | %mlir-runner --entry-point-result=void \
// RUN:   --shared-libs=$(llvm-config --libdir)/libmlir_apfloat_wrappers.so \
// RUN:   | FileCheck %s --match-full-lines --strict-whitespace
// RUN: plumb opt %s --convert-vector-to-llvm | FileCheck %s --check-prefix=STEP

// STEP-LABEL: func.func @narrow
// STEP:         llvm.zext %{{.*}} : i1 to i64
// STEP:         llvm.call @printI64
// STEP-NOT:     vector.print
func.func @narrow() {
  %true = arith.constant true
  %i3 = arith.constant -3 : i3
  %i8 = arith.constant -1 : i8
  %ui8 = builtin.unrealized_conversion_cast %i8 : i8 to ui8
  %index = arith.constant -1 : index
  //      CHECK:( 1, -3, -1, 255, 18446744073709551615 )
  vector.print punctuation <open>
  vector.print %true : i1 punctuation <comma>
  vector.print %i3 : i3 punctuation <comma>
  vector.print %i8 : i8 punctuation <comma>
  vector.print %ui8 : ui8 punctuation <comma>
  vector.print %index : index punctuation <close>
  vector.print
  return
}

func.func @print_i128(%x: i128) {
  vector.print %x : i128
  return
}

func.func @wide() {
  %least = arith.constant -170141183460469231731687303715884105728 : i128
  %round = arith.constant 100000000000000000000000 : i128
  %zero = arith.constant 0 : i128
  // CHECK-NEXT:-170141183460469231731687303715884105728
  // CHECK-NEXT:100000000000000000000000
  // CHECK-NEXT:0
  call @print_i128(%least) : (i128) -> ()
  call @print_i128(%round) : (i128) -> ()
  call @print_i128(%zero) : (i128) -> ()
  %ones = arith.constant -1 : i65
  %most = builtin.unrealized_conversion_cast %ones : i65 to ui65
  // CHECK-NEXT:36893488147419103231
  vector.print %most : ui65
  return
}

func.func @floats() {
  %f8 = arith.constant -1.5 : f8E4M3FN
  %f6 = arith.constant 0.875 : f6E2M3FN
  %f16 = arith.constant 0.1 : f16
  %bf16 = arith.constant 3.0e38 : bf16
  %f32 = arith.constant 1234567.0 : f32
  %f64 = arith.constant -0.0 : f64
  %f80 = arith.constant 2.5 : f80
  %f128 = arith.constant 0x47CF0000000000000000000000000000 : f128
  // CHECK-NEXT:floats: -1.5, 0.875, 0.0999756, 3.00406e+38, 1.23457e+06, -0, 2.5, 1.14813e+602
  vector.print str "floats: "
  vector.print %f8 : f8E4M3FN punctuation <comma>
  vector.print %f6 : f6E2M3FN punctuation <comma>
  vector.print %f16 : f16 punctuation <comma>
  vector.print %bf16 : bf16 punctuation <comma>
  vector.print %f32 : f32 punctuation <comma>
  vector.print %f64 : f64 punctuation <comma>
  vector.print %f80 : f80 punctuation <comma>
  vector.print %f128 : f128
  return
}

func.func @main() {
  call @narrow() : () -> ()
  call @wide() : () -> ()
  call @floats() : () -> ()
  return
}
