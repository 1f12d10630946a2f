"""Wall time and peak memory of whole commands, beside MLIR's tools doing the same job."""

from harness import (
    MLIR_LOWERING,
    Bench,
    header,
    llvm_prefix,
    milliseconds,
    module_of_kernels,
    ratio,
    row,
)

PROGRAM = """
func.func @main() {
  %one = arith.constant 1.0 : f32
  %a = memref.alloc() : memref<64x64xf32>
  %c = memref.alloc() : memref<64x64xf32>
  affine.parallel (%i, %j) = (0, 0) to (64, 64) {
    affine.store %one, %a[%i, %j] : memref<64x64xf32>
    affine.store %one, %c[%i, %j] : memref<64x64xf32>
  }
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      affine.for %k = 0 to 64 {
        %x = affine.load %a[%i, %k] : memref<64x64xf32>
        %y = affine.load %a[%k, %j] : memref<64x64xf32>
        %z = affine.load %c[%i, %j] : memref<64x64xf32>
        %product = arith.mulf %x, %y : f32
        %sum = arith.addf %z, %product : f32
        affine.store %sum, %c[%i, %j] : memref<64x64xf32>
      }
    }
  }
  %last = affine.load %c[63, 63] : memref<64x64xf32>
  vector.print %last : f32
  return
}
"""


def run(bench: Bench) -> None:
    small = bench.write("small.mlir", module_of_kernels(1))
    medium = bench.write("medium.mlir", module_of_kernels(80))
    large = bench.write("large.mlir", module_of_kernels(4000))
    program = bench.write("program.mlir", PROGRAM)
    runner = (
        "mlir-runner --entry-point-result=void"
        f" --shared-libs={llvm_prefix()}/lib/libmlir_c_runner_utils.so"
    )
    to_object = (
        f"mlir-opt {medium} {MLIR_LOWERING} | mlir-translate --mlir-to-llvmir"
        " | clang -w -march=native -x ir -c - -o peer.o"
    )
    cleanup = "--canonicalize --cse"
    jobs = {
        "Read and print 1 kernel": (f"opt {small}", f"mlir-opt {small}"),
        "Read and print 4,000 kernels": (f"opt {large}", f"mlir-opt {large}"),
        "Clean up 4,000 kernels": (f"opt {large} {cleanup}", f"mlir-opt {large} {cleanup}"),
        "Lower 4,000 kernels": (
            f"opt {large} --lower-to-llvm",
            f"mlir-opt {large} {MLIR_LOWERING}",
        ),
        "Run a 64x64 matmul": (
            f"run -O0 {program}",
            f"mlir-opt {program} {MLIR_LOWERING} | {runner}",
        ),
        "Build 80 kernels at -O0": (f"build -O0 {medium} -o out.o", f"{to_object} -O0"),
        "Build 80 kernels at -O2": (f"build -O2 {medium} -o out.o", f"{to_object} -O2"),
    }
    header("Job", "Plumb, ms", "MLIR, ms", "Quicker", "Plumb, MB", "MLIR, MB")
    for name, (arguments, peer) in jobs.items():
        if bench.wants(name):
            ours, theirs = bench.best(f"plumb {arguments}", peer)
            times = [milliseconds(cost.seconds) for cost in (ours, theirs)]
            # A child's peak counts this process from before it starts, which hides a small job's.
            memory = [f"{cost.megabytes:.0f}" if large in peer else "" for cost in (ours, theirs)]
            row(name, *times, ratio(theirs.seconds / ours.seconds), *memory)
