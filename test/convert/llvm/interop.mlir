// Plumb and MLIR finish each other's lowering, and run each other's output.

// DEFINE: %{check} = FileCheck %s --match-full-lines
// DEFINE: %{mlir-run} = %mlir-runner --entry-point-result=void | %{check}
// DEFINE: %{cfg} = --expand-strided-metadata --lower-affine --convert-scf-to-cf
// DEFINE: %{data} = --finalize-memref-to-llvm --convert-arith-to-llvm --convert-vector-to-llvm
// DEFINE: %{flow} = --convert-func-to-llvm --convert-cf-to-llvm
// DEFINE: %{end} = --reconcile-unrealized-casts

// RUN: plumb opt %s --lower-to-llvm | %{mlir-run}
// RUN: mlir-opt %s %{cfg} %{data} %{flow} %{end} | plumb run | %{check}
// RUN: plumb opt %s %{cfg} %{data} %{flow} %{end} | %{mlir-run}
// RUN: plumb opt %s %{cfg} %{flow} %{data} %{end} | %{mlir-run}
// RUN: plumb opt %s %{cfg} --convert-to-llvm %{end} | %{mlir-run}
// RUN: plumb opt %s %{cfg} %{data} | mlir-opt %{flow} %{end} | %{mlir-run}
// RUN: plumb opt %s %{cfg} %{flow} | mlir-opt %{data} %{end} | %{mlir-run}
// RUN: mlir-opt %s %{cfg} %{data} | plumb opt %{flow} %{end} | %{mlir-run}
// RUN: mlir-opt %s %{cfg} %{flow} | plumb opt --lower-to-llvm | %{mlir-run}

func.func @fill(%m: memref<?x3xf32>) -> (index, memref<*xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?x3xf32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 3 {
      %k = affine.apply affine_map<(i, j) -> (i * 10 + j)>(%i, %j)
      %int = arith.index_cast %k : index to i32
      %x = arith.sitofp %int : i32 to f32
      affine.store %x, %m[%i, %j] : memref<?x3xf32>
    }
  }
  %u = memref.cast %m : memref<?x3xf32> to memref<*xf32>
  return %n, %u : index, memref<*xf32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %m = memref.alloc(%c2) : memref<?x3xf32>
  %fill = func.constant @fill : (memref<?x3xf32>) -> (index, memref<*xf32>)
  %n, %u = call_indirect %fill(%m) : (memref<?x3xf32>) -> (index, memref<*xf32>)
  // CHECK: 2
  vector.print %n : index

  %ranked = memref.cast %u : memref<*xf32> to memref<?x3xf32>
  %same = scf.for %i = %c0 to %n step %c1 iter_args(%carried = %m) -> memref<?x3xf32> {
    // CHECK-NEXT: 2
    // CHECK-NEXT: 12
    %x = memref.load %carried[%i, %c2] : memref<?x3xf32>
    vector.print %x : f32
    scf.yield %ranked : memref<?x3xf32>
  }
  memref.dealloc %same : memref<?x3xf32>
  return
}
