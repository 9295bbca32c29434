# cmake -DJAVAC=… -DJAR=… -DOUT=FOLDER [-DSTRICT=ON] -P build.cmake: compiles the bridge's Java side, and writes the bytes of its jar
# to FOLDER/bridge_jar.inc.
file(REMOVE_RECURSE ${OUT}/api ${OUT}/classes)
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/api.txt declarations REGEX "^[^#]")
foreach(line IN LISTS declarations)
  string(REGEX MATCH "^([a-z0-9.]+)\\.([A-Za-z]+): (.*)$" line "${line}")
  string(REPLACE "." "/" folder ${CMAKE_MATCH_1})
  string(REPLACE "+" ";" body "${CMAKE_MATCH_3}")
  file(WRITE ${OUT}/api/${folder}/${CMAKE_MATCH_2}.java "package ${CMAKE_MATCH_1}; import java.util.*; public ${body}\n")
endforeach()

if(STRICT)
  set(flags -Xlint:all -Werror)
endif()
file(GLOB sources ${CMAKE_CURRENT_LIST_DIR}/teacup/storm/*.java)
execute_process(COMMAND ${JAVAC} --release 17 -encoding UTF-8 ${flags} -implicit:none -sourcepath ${OUT}/api
                        -d ${OUT}/classes ${sources} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${JAR} --create --no-manifest --file ${OUT}/bridge.jar -C ${OUT}/classes teacup
                COMMAND_ERROR_IS_FATAL ANY)
file(READ ${OUT}/bridge.jar digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${digits})
file(WRITE ${OUT}/bridge_jar.inc "${bytes}\n")
