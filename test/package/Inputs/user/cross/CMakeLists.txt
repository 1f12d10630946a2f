# A library of nothing but kernels, for another machine.
cmake_minimum_required(VERSION 3.25)
project(Cross CXX)
find_package(Plumb 0.1 REQUIRED)

add_library(kernels STATIC)
plumb_target_kernels(kernels saxpy.mlir)
