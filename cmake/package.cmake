# `cpack`, in a build folder, makes a .deb for the system that it runs on.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Teacup's developers")
set(CPACK_PACKAGE_DESCRIPTION "Libraries, headers and the teacup command, for testing and running topologies locally.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What find_package(teacup) looks for, and the time zones that windows read.
set(boost_series ${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR})
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libboost-fiber${boost_series}-dev, libspdlog-dev, libyaml-cpp-dev, libsqlite3-dev, libabsl-dev, libhwy-dev, tzdata")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "pkg-config, libthrift-dev, libzip-dev, libssl-dev, libboost-url${boost_series}-dev, libgraphviz-dev, libsimdjson-dev, zlib1g-dev, libzstd-dev, librdkafka-dev, libpcre2-dev, libhiredis-dev, libbenchmark-dev")
include(CPack)
