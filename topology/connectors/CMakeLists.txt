foreach(part file sqlite kafka redis)
  teacup_optional_part(${part})
endforeach()
