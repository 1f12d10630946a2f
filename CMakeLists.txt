cmake_minimum_required(VERSION 3.25)
project(Plumb VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Rewrites, compiles, runs and checks MLIR kernels")

option(PLUMB_WERROR "Treat warnings as errors" OFF)
option(PLUMB_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PLUMB_FUZZ "Build the programs in test/fuzz with libFuzzer" OFF)
option(PLUMB_LTO "Optimise the plumb command across files, which needs Clang and lld" OFF)
option(PLUMB_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PLUMB_INSTALL "Install and package Plumb" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE)
# Folds must round exactly as the ops that they stand for do.
add_compile_options(-ffp-contract=off)
add_compile_options(-Wall -Wextra -Wshadow -Wmissing-prototypes -Wstrict-prototypes -Wvla
                    -Wno-missing-field-initializers -Wno-unused-parameter)
if(PLUMB_WERROR)
  add_compile_options(-Werror)
endif()
if(PLUMB_SANITIZE)
  add_compile_definitions(PLUMB_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(PLUMB_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

find_program(PLUMB_LLVM_CONFIG llvm-config-22 REQUIRED)
# Sets `variable` to the list of words that llvm-config prints for the remaining arguments.
function(plumb_llvm_config variable)
  execute_process(COMMAND ${PLUMB_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE words COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(words UNIX_COMMAND "${words}")
  set(${variable} ${words} PARENT_SCOPE)
endfunction()

# LLVM is linked statically, because that starts five times sooner.
plumb_llvm_config(llvm_libraries --link-static --libfiles orcjit orcdebugging passes bitwriter
                  x86 aarch64)
list(FILTER llvm_libraries EXCLUDE REGEX "Polly")
set(backend_libraries ffi z zstd stdc++)
# So is isl, which is not exported: a shared LLVM in the same process has its own version.
find_library(PLUMB_ISL_LIBRARY libisl.a REQUIRED)
find_library(PLUMB_GMP_LIBRARY libgmp.a REQUIRED)

# A project that includes this one builds only the parts that it uses.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT PLUMB_INSTALL)
  set(on_demand EXCLUDE_FROM_ALL)
endif()
add_subdirectory(lib ${on_demand})
add_subdirectory(tools/plumb ${on_demand})
include(tools/package/PlumbKernels.cmake)
if(PLUMB_INSTALL)
  add_subdirectory(tools/package)
endif()
if(PLUMB_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
