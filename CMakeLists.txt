cmake_minimum_required(VERSION 3.25)
project(Plumb VERSION 0.1.0 LANGUAGES C)

option(PLUMB_WERROR "Treat warnings as errors" OFF)
option(PLUMB_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PLUMB_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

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

find_program(LLVM_CONFIG llvm-config-22 REQUIRED)
# Sets `variable` to the list of words that llvm-config prints for the remaining arguments.
function(llvm_config variable)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE words COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(words UNIX_COMMAND "${words}")
  set(${variable} ${words} PARENT_SCOPE)
endfunction()

add_subdirectory(lib)
add_subdirectory(tools/plumb)
if(PLUMB_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
