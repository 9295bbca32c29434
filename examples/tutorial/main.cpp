#include "bank.hpp"

int main(int argc, char** argv) {
  return teacup::run(argc, argv, [](const std::vector<std::string>&) {
    StormSubmitter::submitTopology("bank", {}, bank(std::cout));
  });
}
