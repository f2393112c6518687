# With cmake/zig.cmake this builds the kernel. With the host's compiler it builds the same
# subsystem for the tests in tests/host, under the sanitizers named by SANITIZERS.
cmake_minimum_required(VERSION 3.25)
project(pagewalk CXX ASM)

cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH ROOT)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include_directories(${ROOT}/guest ${ROOT} ${ROOT}/build/generated)
add_compile_options(-g "$<$<COMPILE_LANGUAGE:CXX>:-std=c++2b;-Wall;-Wextra;-Werror>")

file(GLOB_RECURSE VMS CONFIGURE_DEPENDS vms/*.cc apps/*.cc)
file(GLOB INSPECT CONFIGURE_DEPENDS ${ROOT}/agent/inspect/*.cc)

if(CMAKE_CROSSCOMPILING)
  include(cmake/kernel.cmake)
else()
  include(cmake/host.cmake)
endif()
