# cmake -S . -B build && cmake --build build && build/show scale.cl
cmake_minimum_required(VERSION 3.20)
project(show C)

include(IsascopeEmbed.cmake)

add_executable(show show.c)
isascope_embed(show kernels
  FILES kernels/idle.ptx kernels/scale.cl
  INLINE_INCLUDES
  INCLUDE_DIRECTORIES kernels/include)
