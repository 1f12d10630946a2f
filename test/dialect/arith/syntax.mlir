// Both forms are printed as MLIR prints them, and read back.
// RUN: mlir-opt %s -o %t.custom
// RUN: mlir-opt %s --mlir-print-op-generic -o %t.generic
// RUN: plumb opt %s --mlir-print-op-generic | diff -B - %t.generic
// RUN: plumb opt %t.generic | diff -B - %t.custom

func.func @constants() {
  arith.constant true
  arith.constant false
  arith.constant -5 : i8
  arith.constant 255 : i8
  arith.constant 0 : i0
  arith.constant 7 : index
  arith.constant 170141183460469231731687303715884105727 : i128
  arith.constant {note} 1.5 : f16
  arith.constant 0x7FC00000 : f32
  arith.constant dense<[1, 2]> : vector<2xi32>
  arith.constant dense<1.0> : vector<[4]xf32>
  arith.constant dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>
  arith.constant sparse<[[0]], [3]> : tensor<4xi8>
  return
}

func.func @integers(%a: i32, %v: vector<2x[4]xindex>, %t: tensor<?xi8>) {
  arith.addi %a, %a : i32
  arith.subi %a, %a : i32
  arith.muli %a, %a : i32
  arith.divui %a, %a : i32
  arith.divsi %a, %a : i32
  arith.ceildivui %a, %a : i32
  arith.ceildivsi %a, %a : i32
  arith.floordivsi %a, %a : i32
  arith.remui %a, %a : i32
  arith.remsi %a, %a : i32
  arith.andi %a, %a : i32
  arith.ori %a, %a : i32
  arith.xori %a, %a : i32
  arith.shli %a, %a : i32
  arith.shrui %a, %a : i32
  arith.shrsi %a, %a : i32
  arith.maxsi %a, %a : i32
  arith.maxui %a, %a : i32
  arith.minsi %a, %a : i32
  arith.minui %a, %a : i32
  arith.mulsi_extended %a, %a : i32
  arith.mului_extended %a, %a : i32
  arith.addi %v, %v overflow<nuw, nsw> {note} : vector<2x[4]xindex>
  arith.shli %t, %t overflow<none> : tensor<?xi8>
  arith.divsi %a, %a exact : i32
  arith.addui_extended %t, %t : tensor<?xi8>, tensor<?xi1>
  arith.cmpi ule, %v, %v : vector<2x[4]xindex>
  arith.cmpi "slt", %a, %a : i32
  return
}

func.func @floats(%x: f32, %v: vector<f64>) {
  arith.addf %x, %x : f32
  arith.subf %x, %x : f32
  arith.mulf %x, %x : f32
  arith.divf %x, %x : f32
  arith.remf %x, %x : f32
  arith.maximumf %x, %x : f32
  arith.maxnumf %x, %x : f32
  arith.minimumf %x, %x : f32
  arith.minnumf %x, %x : f32
  arith.negf %v fastmath<afn,nnan> : vector<f64>
  arith.addf %x, %x fastmath<reassoc,nnan,ninf,nsz,arcp,contract,afn> : f32
  arith.cmpf true, %v, %v fastmath<fast> : vector<f64>
  return
}

func.func @casts(%a: i32, %x: f32, %e: f8E8M0FNU, %m: memref<?xi32>) {
  arith.extui %a : i32 to i64
  arith.extsi %a : i32 to i33
  arith.trunci %a overflow<nsw> : i32 to i1
  arith.extf %x fastmath<none> : f32 to f64
  arith.truncf %x : f32 to bf16
  arith.truncf %x toward_zero fastmath<contract> : f32 to f16
  arith.scaling_extf %x, %e : f32, f8E8M0FNU to f64
  arith.scaling_truncf %x, %x upward : f32, f32 to f4E2M1FN
  arith.uitofp %a : i32 to f16
  arith.sitofp %a : i32 to f64
  arith.fptoui %x : f32 to i8
  arith.fptosi %x : f32 to i8
  arith.index_cast %m : memref<?xi32> to memref<?xindex>
  arith.index_castui %a : i32 to index
  arith.bitcast %m : memref<?xi32> to memref<?xf32>
  return
}

func.func @selects(%c: i1, %mask: vector<4xi1>, %v: vector<4xf32>, %m: memref<4xf32>) {
  arith.select %c, %m, %m {note} : memref<4xf32>
  arith.select %c, %v, %v : i1, vector<4xf32>
  arith.select %mask, %v, %v : vector<4xi1>, vector<4xf32>
  return
}
