# isascope_embed(<target> <name> FILES <file>...
#                [INLINE_INCLUDES] [INCLUDE_DIRECTORIES <folder>...] [OPTIONS <flag>...])
#
# Links the files into <target>, whose sources can then include "<name>.h". OPTIONS go to
# `isascope embed` as they are. Call it in the folder that defines <target>. Needs CMake 3.20.

include_guard(GLOBAL)
cmake_policy(VERSION 3.20)

find_program(ISASCOPE isascope REQUIRED)

function(isascope_embed target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "INLINE_INCLUDES" "" "FILES;INCLUDE_DIRECTORIES;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_FILES)
    message(FATAL_ERROR "usage: isascope_embed(<target> <name> FILES <file>... [...])")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/isascope/${target}")
  set(header "${folder}/${name}.h")
  set(depfile "${folder}/${name}.d")
  file(MAKE_DIRECTORY "${folder}")

  set(flags ${arg_OPTIONS})
  if(CMAKE_SYSTEM_NAME MATCHES "^(Linux|Windows)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8
     AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|aarch64|ARM64)$"
     AND NOT CMAKE_GENERATOR_PLATFORM)
    # An object needs no compiler, so it is the quickest form.
    set(output "${folder}/${name}.o")
    list(APPEND flags --target "${CMAKE_SYSTEM_PROCESSOR}-${CMAKE_SYSTEM_NAME}")
  elseif(CMAKE_C_COMPILER_LOADED)
    set(output "${folder}/${name}.c")
  else()
    set(output "${folder}/${name}.cpp")
  endif()

  if(arg_INLINE_INCLUDES)
    list(APPEND flags --inline-includes)
  endif()
  foreach(include IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH include NORMALIZE)
    list(APPEND flags -I "${include}")
  endforeach()

  # The paths go in a list, as a command line is too short for many of them on Windows.
  set(files "")
  foreach(file IN LISTS arg_FILES)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    list(APPEND files "${file}")
  endforeach()
  list(JOIN files "\n" lines)
  set(list "${folder}/${name}.list")
  file(CONFIGURE OUTPUT "${list}" CONTENT "@lines@\n" @ONLY)

  add_custom_command(
    OUTPUT "${output}"
    BYPRODUCTS "${header}"
    COMMAND "${ISASCOPE}" embed "@${list}" ${flags}
            -o "${output}" --header "${header}" --depfile "${depfile}"
    DEPENDS ${files} "${list}"
    DEPFILE "${depfile}"
    COMMENT "Embedding ${name}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}" "${header}")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
