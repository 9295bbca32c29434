# Tries what this target needs of its libraries, so that versions that do not suit it break no build.
find_program(TEACUP_THRIFT thrift)
set(trial ${CMAKE_CURRENT_BINARY_DIR}/storm-probe)
file(MAKE_DIRECTORY ${trial})
execute_process(COMMAND ${TEACUP_THRIFT} --gen cpp:no_skeleton -out ${trial} ${CMAKE_CURRENT_LIST_DIR}/nimbus.thrift
                RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
if(NOT failed EQUAL 0)
  set(teacup_storm_lacks "Thrift's compiler")
else()
  set(output_of_thrift apache::thrift::GlobalOutput)
  if(TEACUP_STORM_LIBS_thrift_VERSION VERSION_GREATER_EQUAL 0.23)
    set(output_of_thrift "apache::thrift::TOutput::instance()")
  endif()
  teacup_probe(TEACUP_STORM_BUILDS "PkgConfig::TEACUP_STORM_LIBS;Boost::headers" "
    #include <openssl/ssl.h>
    #include <thrift/transport/TSocket.h>
    #include <zip.h>
    #include \"${trial}/Nimbus.h\"
    int main() {
      ${output_of_thrift}.setOutputFunction([](const char*) {});
      return apache::thrift::transport::TSocket().isOpen() && zip_source_buffer_create(nullptr, 0, 0, nullptr) &&
             TLS_client_method();
    }")
  if(NOT TEACUP_STORM_BUILDS)
    set(teacup_storm_lacks "a Thrift, a libzip and an OpenSSL that it builds with; CMake's log has the errors of those found")
  endif()
endif()
