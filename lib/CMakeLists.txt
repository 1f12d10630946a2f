# Sets `variable` to the C files in the folders that follow.
function(plumb_sources_in variable)
  list(TRANSFORM ARGN APPEND "/*.c")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

find_package(Threads REQUIRED)

# Everything that works without LLVM.
plumb_sources_in(core_sources support ir text rewrite dialect analysis transform convert tvmscript driver)
add_custom_command(
  OUTPUT registry.stamp
  BYPRODUCTS registry.def
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=registry.def -P
          ${CMAKE_CURRENT_SOURCE_DIR}/driver/Registry.cmake
  COMMAND ${CMAKE_COMMAND} -E touch registry.stamp
  DEPENDS ${core_sources} driver/Registry.cmake)
add_library(plumb_core STATIC ${core_sources} registry.stamp)
target_include_directories(plumb_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(plumb_core PUBLIC Threads::Threads m
                      PRIVATE ${PLUMB_ISL_LIBRARY} ${PLUMB_GMP_LIBRARY})
target_link_options(plumb_core INTERFACE "LINKER:--exclude-libs,libisl.a:libgmp.a")

# Code generation and execution.
plumb_llvm_config(llvm_include --includedir)
plumb_sources_in(backend_sources codegen runtime exec check)
add_library(plumb_backend STATIC ${backend_sources})
include(runtime/sanitizer/Embed.cmake)
plumb_embed_sanitizer(${CMAKE_CURRENT_BINARY_DIR}/sanitizer_source.inc)
target_include_directories(plumb_backend PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(plumb_backend SYSTEM PRIVATE ${llvm_include})
target_link_libraries(plumb_backend PUBLIC plumb_core
                      PRIVATE ${llvm_libraries} ${backend_libraries} ${CMAKE_DL_LIBS})

foreach(part core backend)
  add_library(Plumb::${part} ALIAS plumb_${part})
  set_target_properties(plumb_${part} PROPERTIES EXPORT_NAME ${part})
endforeach()
