#include <malloc.h>

#include <algorithm>
#include <iostream>

#include "bench/jobs/run.hpp"

int main(int argc, char** argv) try {
  using namespace bench::jobs;
  if (argc != 5) throw teacup::Error("it takes ENGINE JOB DATA OUT");
  Programs programs;
  for (const auto add : {addLoops, addTbbPrograms, addStreams}) add(programs);
  const auto program = programs.at(teacup::text::cat(argv[1], "/", argv[2]));

  std::vector<double> times;
  double pace = 0;
  for (int number = 0; number < 5; ++number) {
    Run run(argv[3], teacup::text::cat(argv[4], "/", number), pace);
    program(run);
    run.close();
    ::malloc_trim(0);  // Each run has new threads, which would otherwise add their heaps to those of the last.
    for (const auto& [mark, seconds] : run.arrivals())
      std::cout << "arrival " << mark << ' ' << std::to_string(seconds) << '\n';
    if (number == 0 || pace != 0) continue;
    std::cout << "seconds " << times.emplace_back(run.seconds()) << '\n';
    if (times.size() < 3) continue;
    std::ranges::sort(times);
    std::cout << "pace " << std::to_string(pace = static_cast<double>(run.blocks()) / times[1] / 2) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
