# Each C file in unit/ is a test program. Those in unit/backend/ may compile and run kernels.
file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*.c)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM name)
  add_executable(test-${name} ${source})
  set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY unit)
  target_include_directories(test-${name} PRIVATE unit ${PROJECT_SOURCE_DIR}/lib)
  if(source MATCHES "^unit/backend/")
    target_link_libraries(test-${name} PRIVATE plumb_backend)
  else()
    target_link_libraries(test-${name} PRIVATE plumb_core)
  endif()
  add_test(NAME ${name} COMMAND test-${name})
endforeach()

add_subdirectory(fuzz)

file(GLOB generator_sources CONFIGURE_DEPENDS generate/*.c)
add_executable(plumb-generate ${generator_sources})
target_include_directories(plumb-generate PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(plumb-generate PRIVATE plumb_core)

plumb_llvm_config(llvm_prefix --prefix)
find_program(PLUMB_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME lit
         COMMAND ${PLUMB_PYTHON} ${llvm_prefix}/bin/lit --succinct --verbose
                 --param build=${PROJECT_BINARY_DIR} --param llvm=${llvm_prefix}
                 --param sanitize=${PLUMB_SANITIZE}
                 ${CMAKE_CURRENT_SOURCE_DIR})

# TVM itself is the oracle for the TVMScript reader. It is slow, so it runs without sanitizers only.
set(PLUMB_TVM_PYTHON ${PROJECT_SOURCE_DIR}/build/venv/bin/python
    CACHE FILEPATH "A Python that has apache-tvm")
if(NOT PLUMB_SANITIZE)
  add_test(NAME tvm COMMAND ${PLUMB_TVM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/tvmscript/oracle.py
                            $<TARGET_FILE:plumb> tvm)
endif()

# These build other projects against Plumb, which sanitizers would only slow down.
if(PLUMB_INSTALL AND NOT PLUMB_SANITIZE)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/package)
  add_test(NAME installed COMMAND ${folder}/installed.sh ${PROJECT_BINARY_DIR})
  foreach(compiler gcc clang-22)
    add_test(NAME fetched-${compiler} COMMAND ${folder}/fetched.sh ${compiler})
  endforeach()
endif()

# The benchmark compiles these itself. The target gives clang-tidy their flags.
file(GLOB peer_kernels CONFIGURE_DEPENDS bench/kernels/*.c)
add_library(peer-kernels OBJECT EXCLUDE_FROM_ALL ${peer_kernels})
target_compile_options(peer-kernels PRIVATE -Wno-missing-prototypes)

add_executable(bench-utilities bench/utilities.c)
set_target_properties(bench-utilities PROPERTIES RUNTIME_OUTPUT_DIRECTORY bench)
target_link_libraries(bench-utilities PRIVATE plumb_core)
