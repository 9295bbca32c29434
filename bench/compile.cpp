#include <teacup/text.hpp>

#include "bench/process.hpp"

namespace bench {
namespace {

void addCompilation() {
  if (scaled(1000) != 1000) return;  // It has no result to check.
  add("compile/ten_stages", 3, [] {
    const ScratchFile object("ten-stages.o");
    const std::string root = TEACUP_ROOT;
    std::vector<std::string> command{
        TEACUP_COMPILER, "-std=c++20", "-O3", "-c", root + "/bench/compile/ten_stages.cpp", "-o", object.path};
    for (const std::string part : {"topology", "topology/state", "topology/windows", "topology/operators",
                                   "topology/streams", "executors", "localcluster", "localcluster/testkit"})
      command.push_back(text::cat("-I", root, "/", part, "/include"));
    return Figures{{"microseconds", 1e6 * timed([&] { Process(command, "/dev/null").await(); })}};
  });
}

const Suite kCompilation(addCompilation);

}  // namespace
}  // namespace bench
