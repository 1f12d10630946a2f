# Sets `variable` to the C files in the folders that follow.
function(sources_in variable)
  list(TRANSFORM ARGN APPEND "/*.c")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

find_package(Threads REQUIRED)

# Everything that works without LLVM.
sources_in(core_sources support ir text rewrite dialect analysis transform convert driver)
add_custom_command(
  OUTPUT registry.stamp
  BYPRODUCTS registry.def
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=registry.def -P
          ${CMAKE_CURRENT_SOURCE_DIR}/driver/Registry.cmake
  COMMAND ${CMAKE_COMMAND} -E touch registry.stamp
  DEPENDS ${core_sources} driver/Registry.cmake)
add_library(plumb_core STATIC ${core_sources} registry.stamp)
target_include_directories(plumb_core PUBLIC ${PROJECT_SOURCE_DIR}/include
                           PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
# isl is linked statically and not exported: a shared LLVM in the same process has its own version.
find_library(ISL_LIBRARY libisl.a REQUIRED)
find_library(GMP_LIBRARY libgmp.a REQUIRED)
target_link_libraries(plumb_core PUBLIC Threads::Threads m PRIVATE ${ISL_LIBRARY} ${GMP_LIBRARY})
target_link_options(plumb_core INTERFACE "LINKER:--exclude-libs,libisl.a:libgmp.a")

# Code generation and execution, with LLVM linked statically because that starts five times sooner.
llvm_config(llvm_include --includedir)
llvm_config(llvm_libraries --link-static --libfiles orcjit passes bitwriter x86 aarch64)
list(FILTER llvm_libraries EXCLUDE REGEX "Polly")
sources_in(backend_sources codegen runtime exec check)
add_library(plumb_backend STATIC ${backend_sources})
include(runtime/sanitizer/Embed.cmake)
embed_sanitizer(${CMAKE_CURRENT_BINARY_DIR}/sanitizer_source.inc)
target_include_directories(plumb_backend PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(plumb_backend SYSTEM PRIVATE ${llvm_include})
target_link_libraries(plumb_backend PUBLIC plumb_core
                      PRIVATE ${llvm_libraries} ffi z zstd stdc++ ${CMAKE_DL_LIBS})
