# Cross-compiles the kernel with the clang and lld inside the ziglang package. Set ZIG to its binary.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG)

set(CMAKE_CXX_COMPILER ${ZIG} c++)
set(CMAKE_ASM_COMPILER ${ZIG} cc)
set(CMAKE_CXX_COMPILER_WORKS TRUE)

# Without -c, CMake's first look at the compiler makes zig build libc++, which takes minutes.
set(CMAKE_CXX_FLAGS_INIT "-c -target x86_64-linux-musl")
set(CMAKE_ASM_FLAGS_INIT "-c -target x86_64-linux-musl")
set(CMAKE_CXX_LINK_EXECUTABLE "\"${ZIG}\" ld.lld <LINK_FLAGS> <OBJECTS> -o <TARGET>")
