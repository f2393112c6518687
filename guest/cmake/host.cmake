find_package(GTest REQUIRED)
file(GLOB HOST CONFIGURE_DEPENDS platform/host/*.cc)
file(GLOB TESTS CONFIGURE_DEPENDS ${ROOT}/tests/host/*.cc)
file(GLOB_RECURSE APPS CONFIGURE_DEPENDS apps/*.cc)
list(REMOVE_ITEM VMS ${APPS})

add_compile_options(-fsanitize=${SANITIZERS} -fno-sanitize-recover=all)
add_link_options(-fsanitize=${SANITIZERS})

# Optimising under a sanitizer is slow, and pays only in the subsystem, where the tests spend their
# time. That comes first in the link, so that its copies of inline functions are the ones kept.
add_library(subsystem OBJECT ${VMS} ${INSPECT} ${HOST})
target_compile_options(subsystem PRIVATE -O1)
add_library(tests OBJECT ${APPS} ${TESTS})
target_link_libraries(tests PRIVATE GTest::gtest)
add_executable(host_tests $<TARGET_OBJECTS:subsystem> $<TARGET_OBJECTS:tests>)
target_link_libraries(host_tests PRIVATE GTest::gtest)

# Parsing the standard headers under a sanitizer is slow too, so do it once for many files.
set_target_properties(subsystem tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
