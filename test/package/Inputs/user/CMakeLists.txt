# A user's project. It fetches Plumb from PLUMB_URL if that is set, and otherwise finds it.
cmake_minimum_required(VERSION 3.25)
project(User C)
enable_testing()

if(PLUMB_URL)
  include(FetchContent)
  FetchContent_Declare(Plumb GIT_REPOSITORY ${PLUMB_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Plumb)
else()
  find_package(Plumb 0.1 REQUIRED)
endif()

add_library(kernels STATIC)
plumb_target_kernels(kernels saxpy.mlir OPTIONS -O3 --parallel)

add_executable(calls calls.c)
target_link_libraries(calls kernels)
plumb_target_kernels(calls "wave form.mlir" square.py)

add_executable(embeds embeds.c)
target_link_libraries(embeds PRIVATE Plumb::backend)
