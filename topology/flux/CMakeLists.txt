teacup_library(flux INTERNALS topology)
target_link_libraries(teacup_flux PUBLIC teacup::operators)
teacup_link_parts(flux file sqlite kafka redis)
# It runs once, and its many small templates are slow to optimize.
target_compile_options(teacup_flux PRIVATE -O0)
