# Tries what this target needs of its libraries, so that versions that do not suit it break no build.
teacup_probe(TEACUP_UI_BUILDS "teacup_deps::httplib;PkgConfig::TEACUP_GRAPHVIZ" [[
  #include <gvc.h>
  #include <httplib.h>
  int main() {
    using Outcome = httplib::Server::HandlerResponse;
    httplib::Server server;
    server.set_default_headers({{"a", "b"}}).set_address_family(AF_UNIX);
    server.set_pre_routing_handler([](const httplib::Request&, httplib::Response&) { return Outcome::Handled; });
    server.Post("/(.*)", [](const httplib::Request& in, httplib::Response& out) { out.set_content(in.matches[1], "a"); });
    return server.is_running() && server.bind_to_port("a", 1) && server.listen_after_bind() && gvContext();
  }]])
if(NOT TEACUP_UI_BUILDS)
  set(teacup_ui_lacks "a cpp-httplib and a Graphviz that it builds with; CMake's log has the errors of those found")
endif()
