// From starting the teacup command to the first result of a Python topology.
#include <cstdio>

#include "bench/support.hpp"

namespace bench {
namespace {

void addFlux() {
  add("flux/first_result", 7, [] {
    ::setenv("TEACUP_BENCH_ROOT", TEACUP_ROOT, 1);
    ::setenv("TEACUP_BENCH_COMMAND", TEACUP_COMMAND, 1);
    const Clock::time_point start = Clock::now();
    FILE* output = ::popen(R"(cd "$TEACUP_BENCH_ROOT" && PATH="$PWD/build/venv/bin:$PATH" && echo tea |)"
                           R"( "$TEACUP_BENCH_COMMAND" run examples/flux/word_count.yaml 2>/dev/null)",
                           "r");
    check(output != nullptr, "the command cannot be started");
    std::array<char, 64> line{};
    const bool hasLine = std::fgets(line.data(), line.size(), output) != nullptr;
    const double seconds = secondsSince(start);
    check(::pclose(output) == 0 && hasLine && std::string_view(line.data()) == "tea\t1\n", "the result is wrong");
    return Figures{{"microseconds", seconds * 1e6}};
  });
}

const Suite kFlux(addFlux);

}  // namespace
}  // namespace bench
