# Four kernels come from one source:
#   kernel.elf        boots by itself
#   osv.elf           the same objects, for a machine inside OSv
#   osv-program.elf   optimised throughout, for a Linux program inside OSv
#   bench.elf         optimised, and without probes
include(cmake/osv_library.cmake)

# The benchmarks as Linux's first process.
file(GLOB BENCH CONFIGURE_DEPENDS bench/*.cc)
file(GLOB ON_LINUX CONFIGURE_DEPENDS bench/linux/*.cc bench/linux/*.S)
add_executable(linux-init ${BENCH} ${ON_LINUX} platform/x86/runtime.S)
target_compile_options(linux-init PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-O2;-ffreestanding;-fno-pic;-mno-sse;${WITHOUT_RUNTIME}>")
target_link_options(linux-init PRIVATE -static --strip-debug --build-id=none)
set_target_properties(linux-init PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
install(TARGETS linux-init DESTINATION .)

foreach(folder x86 bare osv)
  string(TOUPPER ${folder} name)
  file(GLOB ${name} CONFIGURE_DEPENDS platform/${folder}/*.cc platform/${folder}/*.S)
endforeach()
file(GLOB AGENT CONFIGURE_DEPENDS ${ROOT}/agent/*.cc)

# Exceptions arrive on the running stack and save no vector registers: so no red zone, and no SSE.
set(FREESTANDING
  -ffreestanding ${WITHOUT_RUNTIME} -fno-asynchronous-unwind-tables -fno-pic -fno-omit-frame-pointer
  -mcmodel=kernel -mno-red-zone -mno-sse -mno-sse2 -mno-mmx -mpopcnt)
add_compile_options(-ffile-prefix-map=${ROOT}/= "$<$<COMPILE_LANGUAGE:CXX>:${FREESTANDING}>")

# The first lets gdb unwind from any instruction. Without the second, std::expected has two
# destructors in the debug information, and gdb 13 crashes in `finish` when one is returned.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fforce-dwarf-frame;-gomit-unreferenced-methods>")

# Parsing the standard headers is most of the build, so it is done once for each folder.
function(add_objects name optimisation)
  add_library(${name} OBJECT ${ARGN})
  target_compile_options(${name} PRIVATE ${optimisation})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()
foreach(source ${VMS} ${INSPECT} ${X86} ${BARE} ${OSV})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
file(GLOB BENCH_IN_AGENT CONFIGURE_DEPENDS ${ROOT}/agent/benchmark*.cc)
set_source_files_properties(${BENCH} ${BENCH_IN_AGENT} PROPERTIES UNITY_GROUP bench)

# Beside each lies its object file, into which the server links a user's application. Only that has
# the C functions of pagewalk.h, so `break mmap` means the subsystem's in every other kernel.
function(add_kernel name entry)
  set(script ${PROJECT_SOURCE_DIR}/platform/x86/kernel.ld)
  add_executable(${name}.elf ${ARGN})
  set_target_properties(${name}.elf PROPERTIES LINKER_LANGUAGE CXX LINK_DEPENDS ${script})
  target_link_options(${name}.elf PRIVATE --script=${script} --entry=${entry} --build-id=none)

  add_executable(${name}.o ${ARGN} $<TARGET_OBJECTS:application> $<TARGET_OBJECTS:instrumentation>)
  set_target_properties(${name}.o PROPERTIES LINKER_LANGUAGE CXX)
  target_link_options(${name}.o PRIVATE --relocatable)
endfunction()

file(GLOB APPLICATION CONFIGURE_DEPENDS ${ROOT}/agent/application/*.cc)
set(INSTRUMENTATION ${ROOT}/agent/application/instrumentation.cc)
list(REMOVE_ITEM APPLICATION ${INSTRUMENTATION})
set_source_files_properties(${APPLICATION} PROPERTIES UNITY_GROUP application)
add_objects(application -O0 ${APPLICATION})
add_objects(instrumentation "-O2;-g0" ${INSTRUMENTATION})

# The subsystem is unoptimised, so that gdb sees every local. It comes first in the link, so that
# its copies of inline functions are the ones kept.
# So are the files whose frames lie between a call and the subsystem.
set(CALLERS
  ${ROOT}/agent/core.cc ${ROOT}/agent/calls.cc ${ROOT}/agent/system_calls.cc
  ${PROJECT_SOURCE_DIR}/platform/x86/exceptions.cc)
set(RUNTIME ${X86} ${AGENT} ${BENCH})
list(REMOVE_ITEM RUNTIME ${CALLERS})
add_objects(subsystem -O0 ${VMS} ${CALLERS})
add_objects(runtime -O2 ${RUNTIME})
add_objects(inspect -O2 ${INSPECT})
add_objects(bare -O2 ${BARE})
add_objects(inside_osv -O2 ${OSV})
set(SHARED $<TARGET_OBJECTS:subsystem> $<TARGET_OBJECTS:runtime> $<TARGET_OBJECTS:inspect>)
add_kernel(kernel pvh_entry_physical ${SHARED} $<TARGET_OBJECTS:bare>)
add_kernel(osv start_inside_osv ${SHARED} $<TARGET_OBJECTS:inside_osv>)

# Under emulation a call and its return cost as much as dozens of instructions. So all that a
# program's call runs through is one translation unit, in which the compiler can inline anything.
function(add_optimised_kernel name entry definition)
  add_library(${name} OBJECT ${VMS} ${CALLERS} ${RUNTIME} ${ARGN})
  target_compile_options(${name} PRIVATE -O2 -D${definition} -fomit-frame-pointer
    -finline-max-stacksize=1024 "SHELL:-mllvm -inline-threshold=400"
    "SHELL:-mllvm -inline-cold-callsite-threshold=150")
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  add_kernel(${name} ${entry} $<TARGET_OBJECTS:${name}> $<TARGET_OBJECTS:inspect>)
endfunction()
add_optimised_kernel(osv-program start_inside_osv OPTIMISED_KERNEL ${OSV})
add_optimised_kernel(bench pvh_entry_physical WITHOUT_PROBES ${BARE})
