file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  teacup_program(example_${name} SOURCES ${source} LIBRARIES teacup::testkit)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  # They are read more than run.
  target_compile_options(example_${name} PRIVATE -O0)
endforeach()
target_compile_definitions(example_python_word_count PRIVATE SPLITTER="${CMAKE_CURRENT_SOURCE_DIR}/python/split.py")

teacup_program(wordcount SOURCES word_count/main.cpp LIBRARIES Boost::headers $<TARGET_NAME_IF_EXISTS:teacup::storm> $<TARGET_NAME_IF_EXISTS:teacup::ui>)
