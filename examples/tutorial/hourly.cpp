#include "hourly.hpp"

int main(int argc, char** argv) {
  return teacup::run(
      argc, argv, [](const std::vector<std::string>&) { StormSubmitter::submitTopology("hourly", {}, hourly()); });
}
