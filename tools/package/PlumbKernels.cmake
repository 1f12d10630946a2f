# plumb_target_kernels(<target> <file>... [OPTIONS <flag>...])
#
# Compiles each NAME.mlir or NAME.py into the target, whose sources and users can then include
# "NAME.h". OPTIONS are flags of `plumb build`. Call it in the folder that creates the target.
function(plumb_target_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" OPTIONS)
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "plumb_target_kernels(${target}) names no file")
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/plumb-kernels/${target}")
  file(MAKE_DIRECTORY "${folder}")
  set(defaults "$<$<CONFIG:Debug,RelWithDebInfo>:-g>")
  if(CMAKE_CROSSCOMPILING)
    string(TOLOWER "${CMAKE_SYSTEM_PROCESSOR}" processor)
    string(REPLACE arm64 aarch64 processor "${processor}")
    string(REPLACE amd64 x86_64 processor "${processor}")
    list(APPEND defaults "--target=${processor}")
  endif()
  # The objects need a language, so that a library of nothing but kernels has a linker.
  set(language CXX)
  if(CMAKE_C_COMPILER_LOADED)
    set(language C)
  endif()

  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM LAST_ONLY name)
    set(object "${folder}/${name}.o")
    set(header "${folder}/${name}.h")
    get_target_property(sources ${target} SOURCES)
    if(header IN_LIST sources)
      message(FATAL_ERROR "Two kernel files of ${target} would both give ${name}.h")
    endif()
    add_custom_command(
      OUTPUT "${object}" "${header}"
      COMMAND "$<TARGET_FILE:Plumb::plumb-llvm>" build "${source}" -o "${object}"
              --header "${header}" ${defaults} ${arg_OPTIONS}
      DEPENDS "${source}" "$<TARGET_FILE:Plumb::plumb-llvm>"
      COMMENT "Building kernels ${name}.o"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${object}" "${header}")
    set_source_files_properties("${object}" PROPERTIES LANGUAGE ${language} EXTERNAL_OBJECT ON)
  endforeach()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")

  set(libraries m)
  if(arg_OPTIONS MATCHES "-parallel(;|$)")
    list(APPEND libraries gomp)
  endif()
  if(arg_OPTIONS MATCHES "libmvec")
    list(APPEND libraries mvec)
  endif()
  # target_link_libraries() would tie the caller to one of its two signatures.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${libraries})
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${libraries})
endfunction()
