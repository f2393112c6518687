find_package(GTest REQUIRED)
file(GLOB HOST CONFIGURE_DEPENDS platform/host/*.cc)
file(GLOB TESTS CONFIGURE_DEPENDS ${ROOT}/tests/host/*.cc)

add_executable(host_tests ${VMS} ${INSPECT} ${HOST} ${TESTS})
target_compile_options(host_tests PRIVATE -O1 -fsanitize=${SANITIZERS} -fno-sanitize-recover=all)
target_link_options(host_tests PRIVATE -fsanitize=${SANITIZERS})
target_link_libraries(host_tests PRIVATE GTest::gtest)

# Parsing the standard headers under a sanitizer is most of the build, so do it once for many files.
set_target_properties(host_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${VMS} ${INSPECT} ${HOST} PROPERTIES UNITY_GROUP subsystem)
set_source_files_properties(${TESTS} PROPERTIES UNITY_GROUP tests)
