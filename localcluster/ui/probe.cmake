# Tries what this target needs of its libraries, so that versions that do not suit it break no build.
teacup_probe(TEACUP_UI_BUILDS "Boost::url;PkgConfig::TEACUP_GRAPHVIZ" [[
  #include <boost/url/parse.hpp>
  #include <gvc.h>
  int main() { return boost::urls::parse_origin_form("/").has_value() && gvContext(); }]])
if(NOT TEACUP_UI_BUILDS)
  set(teacup_ui_lacks "a Boost.URL and a Graphviz that it builds with; CMake's log has the errors of those found")
endif()
