set(extensions $<TARGET_NAME_IF_EXISTS:teacup::storm> $<TARGET_NAME_IF_EXISTS:teacup::ui>)

file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  teacup_program(example_${name} SOURCES ${source} LIBRARIES teacup::testkit ${extensions})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  # They are read more than run.
  target_compile_options(example_${name} PRIVATE -O0)
endforeach()
target_compile_definitions(example_python_word_count PRIVATE SPLITTER="${CMAKE_CURRENT_SOURCE_DIR}/python/split.py")

teacup_program(example_starter SOURCES starter/main.cpp LIBRARIES teacup::testkit)
set_target_properties(example_starter PROPERTIES OUTPUT_NAME starter)
target_compile_options(example_starter PRIVATE -O0)

teacup_program(example_look_up SOURCES look_up/main.cpp LIBRARIES ${extensions})
set_target_properties(example_look_up PROPERTIES OUTPUT_NAME look_up)
target_compile_options(example_look_up PRIVATE -O0)

if(TARGET teacup::file AND TARGET teacup::sqlite)
  teacup_program(yahoo SOURCES yahoo/main.cpp LIBRARIES teacup::file teacup::sqlite Boost::headers ${extensions})
  teacup_program(daily_sales SOURCES daily_sales/main.cpp LIBRARIES teacup::file teacup::sqlite ${extensions})
  target_compile_options(daily_sales PRIVATE -O0)
endif()

if(TARGET teacup::command)
  teacup_program(own_classes SOURCES flux/own_classes.cpp LIBRARIES teacup::command)
  target_compile_options(own_classes PRIVATE -O0)
endif()

teacup_program(wordcount SOURCES word_count/main.cpp LIBRARIES ${extensions})

# The same program, to install under a name that says whose it is.
add_executable(teacup-wordcount $<TARGET_OBJECTS:wordcount>)
target_link_libraries(teacup-wordcount PRIVATE teacup::teacup ${extensions})
add_dependencies(teacup-wordcount wordcount)
teacup_install_program(teacup-wordcount)
